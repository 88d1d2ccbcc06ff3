#include "deploy/supervisor/supervisor.h"

#include <fmt/core.h>
#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <ranges>

#include "deploy/outline.h"
#include "topology/base/log.h"
#include "topology/metrics/totals.h"
#include "topology/tracking/tuple_ids.h"

namespace millrace {
namespace {

// A link takes three descriptors, and the usual soft limit is 1,024.
void raiseDescriptorLimit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 65'536));
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

uint32_t usableCores() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

Supervisor::Supervisor(const Topology& topology, EventLoop& loop, Setup setup)
    : topology_(topology),
      loop_(loop),
      setup_(std::move(setup)),
      incarnation_(randomBits()),
      pollTimer_(loop.timer([this] { poll(); })) {
  raiseDescriptorLimit();
  *orders_.mutable_size() = setup_.size;
  orders_.set_paused(setup_.paused);
  if (setup_.forks) {
    sockets_.emplace();
    startWorkers();
  } else {
    workers_.try_emplace(setup_.worker.index, topology, loop, setup_.worker, orders_, false);
  }
  poll();
}

void Supervisor::startWorkers() {
  const uint32_t threads = orders_.size().threads();
  const uint32_t workers = orders_.size().workers();
  for (LoopId loop = orders_.addresses_size(); loop < workers * threads; ++loop) {
    orders_.add_addresses(fmt::format("ipc://{}/{}", sockets_->path(), loop));
  }
  for (uint32_t index = 0; index < workers; ++index) {
    const auto first = orders_.addresses().begin() + index * threads;
    workers_.try_emplace(index, topology_, loop_,
                         Worker::Setup{index, {}, {first, first + threads}}, orders_, true);
  }
}

void Supervisor::resize(const proto::Size& size) {
  if (size.epoch() <= orders_.size().epoch() || isStopping()) return;
  *orders_.mutable_size() = size;
  log::info(fmt::format("epoch {}: {} workers", size.epoch(), size.workers()));
  if (setup_.forks) startWorkers();
  tellAll();
}

void Supervisor::setPaused(bool paused) {
  if (orders_.paused() == paused) return;
  orders_.set_paused(paused);
  log::info(paused ? "deactivated" : "activated");
  tellAll();
}

void Supervisor::setAddresses(const std::vector<std::string>& addresses) {
  orders_.mutable_addresses()->Assign(addresses.begin(), addresses.end());
  tellAll();
}

void Supervisor::tellAll() {
  for (auto& [index, worker] : workers_) worker.tell();
}

void Supervisor::poll() {
  taps_.list(orders_, loop_.now());
  for (auto& [index, worker] : workers_) {
    for (const proto::TapSample& sample : worker.takeSamples()) taps_.deliver(sample);
    worker.poll();
  }
  log::sumUpRepeats();
  pollTimer_->start(kPollInterval);
}

Duration Supervisor::limitOf(proto::Phase phase) const {
  if (phase == proto::CLOSING) return std::chrono::seconds(5);
  // The component that aborted may never answer what it holds.
  const Duration drain = topology_.config.drainTimeout;
  return abortReason_.empty() ? drain : std::min<Duration>(drain, std::chrono::seconds(1));
}

void Supervisor::stop() {
  phase_ = phase_ == proto::RUNNING ? proto::DRAINING : proto::CLOSING;
  for (auto& [index, worker] : workers_) worker.enter(phase_, limitOf(phase_));
}

bool Supervisor::advance() {
  const auto workers = std::views::values(workers_);
  for (const SupervisedWorker& worker : workers) {
    for (const proto::Report* report : worker.reports()) {
      if (abortReason_.empty()) abortReason_ = report->abort_reason();
    }
  }
  if (!isStopping()) {
    abortReason_.empty() ? dismissSurplus() : stop();
    return false;
  }
  if (!std::ranges::all_of(workers, &SupervisedWorker::hasEndedPhase)) return false;
  if (phase_ == proto::CLOSING) return true;
  // It is not restarted now, and a source such as a pipe can't give its messages again.
  if (abortReason_.empty() && std::ranges::any_of(workers, &SupervisedWorker::isDead)) {
    abortReason_ = "a worker died before it had finished its work";
  }
  if (abortReason_.empty() && std::ranges::any_of(workers, &SupervisedWorker::isOverdue)) {
    log::warn("stopping with work unfinished; its messages go back to their source");
  }
  stop();
  return false;
}

void Supervisor::dismissSurplus() {
  const auto stays = [&](const auto& entry) {
    return entry.first < orders_.size().workers() && entry.second.phase() == proto::RUNNING;
  };
  if (!setup_.forks || std::ranges::all_of(workers_, stays)) return;
  const bool settled =
      std::ranges::all_of(std::views::values(workers_), [&](const SupervisedWorker& worker) {
        const proto::WorkerStatus status = worker.status();
        return worker.phase() != proto::RUNNING ||
               (status.epoch() == orders_.size().epoch() && status.settled());
      });
  const size_t gone = std::erase_if(workers_, [&](const auto& entry) {
    const SupervisedWorker& worker = entry.second;
    if (worker.phase() != proto::CLOSING || !worker.hasEndedPhase()) return false;
    worker.addCountsTo(retired_);
    retire(retired_);
    log::info(fmt::format("worker {} stopped", entry.first));
    return true;
  });
  // A later epoch may want one back that was already on its way out.
  if (gone > 0) startWorkers();
  for (auto& [index, worker] : workers_) {
    if (worker.phase() == proto::RUNNING) {
      if (settled && index >= orders_.size().workers())
        worker.enter(proto::DRAINING, limitOf(proto::DRAINING));
    } else if (worker.hasEndedPhase()) {
      worker.enter(proto::CLOSING, limitOf(proto::CLOSING));
    }
  }
}

Supervisor::Activity Supervisor::activity() const {
  Activity activity;
  for (const auto& [index, worker] : workers_) {
    const std::vector<const proto::Report*> reports = worker.reports();
    if (reports.empty()) return {false, false};
    for (const proto::Report* report : reports) {
      for (const proto::TaskReport& task : report->tasks()) {
        // Spouts come first, and thousands of bolts may follow.
        if (!task.is_spout()) break;
        activity.sourcesEnded &= task.finished() || task.open_tasks() == 0;
        activity.quiet &= task.pending() == 0 && task.held_back().empty();
        activity.received += task.received();
      }
    }
  }
  return activity;
}

proto::Status Supervisor::status() const {
  proto::Status status = outlineOf(topology_, orders_.size());
  status.set_paused(orders_.paused());
  status.set_incarnation(incarnation_);
  proto::Report& total = *status.mutable_report();
  total = retired_;
  total.set_abort_reason(abortReason_);
  for (const auto& [index, worker] : workers_) {
    worker.addCountsTo(total);
    proto::WorkerStatus& own = *status.add_workers() = worker.status();
    if (abortReason_.empty()) continue;
    own.set_state(proto::WorkerStatus::FAILED);
    own.set_trouble(abortReason_);
  }
  return status;
}

}  // namespace millrace
