#include "deploy/supervisor/supervised_worker.h"

#include <fmt/core.h>

#include <algorithm>

#include "topology/base/log.h"
#include "topology/base/log_control.h"
#include "topology/metrics/totals.h"

namespace millrace {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

// What the loop is waiting for, if anything. A sink often waits for a moment, so after the start
// only spouts count.
std::string obstacleOf(const proto::Report& report, bool spoutsOnly) {
  for (const proto::TaskReport& task : report.tasks()) {
    if (task.held_back().empty() || (spoutsOnly && !task.is_spout())) continue;
    return task.component() + ": " + task.held_back();
  }
  return {};
}

}  // namespace

SupervisedWorker::SupervisedWorker(const Topology& topology, EventLoop& loop, Worker::Setup setup,
                                   const proto::Command& orders, bool isChildProcess)
    : topology_(topology),
      loop_(loop),
      setup_(std::move(setup)),
      orders_(orders),
      isChildProcess_(isChildProcess),
      restartTimer_(loop.timer([this] {
        if (phase_ == proto::RUNNING) start();
      })) {
  start();
}

SupervisedWorker::~SupervisedWorker() {
  loops_.clear();
  if (process_) process_->reap(seconds(2));
}

void SupervisedWorker::start() {
  setup_.size = orders_.size();
  std::vector<FileDescriptor> farEnds;
  std::vector<int> numbers;
  for (uint32_t thread = 0; thread < setup_.size.threads(); ++thread) {
    auto [near, far] = Channel::socketPair();
    numbers.push_back(far.get());
    farEnds.push_back(std::move(far));
    Loop& loop = loops_.emplace_back();
    const auto received = [this, &loop](const std::string& message) { onReport(loop, message); };
    loop.channel = std::make_unique<Channel>(loop_, std::move(near),
                                             Channel::Handler{received, [this] { onDeath(); }});
  }
  if (isChildProcess_) {
    process_.emplace(numbers, [&] {
      log::setProcessName(fmt::format("worker {}", setup_.index));
      const log::RepeatsScope repeats;
      const Worker untilDismissed(topology_, setup_, std::move(farEnds));
    });
    log::info(fmt::format("worker {} started, pid {}", setup_.index, process_->pid()));
  } else {
    threads_ = std::make_unique<Worker>(topology_, setup_, std::move(farEnds));
  }
  startedAt_ = loop_.now();
  tell();
}

void SupervisedWorker::onReport(Loop& loop, const std::string& message) {
  loop.owesReport = !loop.report.emplace().ParseFromString(message);
  loop.wasReady = loop.wasReady || obstacleOf(*loop.report, false).empty();
  loop.reportedAt = Clock::now();
  loop.meter.measure(*loop.report, loop.reportedAt);
  samples_.insert(samples_.end(), loop.report->samples().begin(), loop.report->samples().end());
}

void SupervisedWorker::onDeath() {
  for (Loop& loop : loops_) {
    if (loop.report) addReport(retired_, *loop.report);
  }
  retire(retired_);
  loops_.clear();
  lastDeath_ = process_ ? process_->reap(milliseconds(200)) : "ended";
  log::warn(fmt::format("worker {} {}{}", setup_.index, lastDeath_,
                        phase_ == proto::RUNNING ? "; restarting it" : ""));
  ++restarts_;
  // The first restart is at once. A worker that keeps dying is given ever longer pauses.
  if (loop_.now() - startedAt_ > seconds(10)) restartPause_ = {};
  restartTimer_->start(restartPause_);
  restartPause_ = std::clamp<Duration>(restartPause_ * 2, milliseconds(50), seconds(2));
}

void SupervisedWorker::tell() {
  proto::Command command = orders_;
  command.set_phase(phase_);
  const std::string encoded = command.SerializeAsString();
  for (Loop& loop : loops_) {
    loop.owesReport = true;
    loop.channel->send(encoded);
  }
}

void SupervisedWorker::poll() {
  proto::Command command;
  command.set_phase(phase_);
  command.set_paused(orders_.paused());
  *command.mutable_taps() = orders_.taps();
  for (Loop& loop : loops_) {
    if (loop.report && isSilent(loop)) forgetRates(*loop.report);
    if (!std::exchange(loop.owesReport, true)) loop.channel->send(command.SerializeAsString());
  }
}

void SupervisedWorker::enter(proto::Phase phase, Duration limit) {
  if (phase <= phase_) return;
  phase_ = phase;
  phaseDeadline_ = loop_.now() + limit;
  tell();
}

bool SupervisedWorker::hasEndedPhase() const {
  return isOverdue() || std::ranges::all_of(loops_, [&](const Loop& loop) {
           return loop.report && loop.report->phase() >= phase_ && loop.report->phase_is_complete();
         });
}

std::vector<const proto::Report*> SupervisedWorker::reports() const {
  std::vector<const proto::Report*> all;
  for (const Loop& loop : loops_) {
    if (!loop.report) return {};
    all.push_back(&*loop.report);
  }
  return all;
}

void SupervisedWorker::addCountsTo(proto::Report& total) const {
  addReport(total, retired_);
  for (const Loop& loop : loops_) {
    if (loop.report) addReport(total, *loop.report);
  }
}

proto::WorkerStatus SupervisedWorker::status() const {
  proto::WorkerStatus status;
  status.set_index(setup_.index);
  status.set_host(hostName());
  status.set_pid(process_ ? process_->pid() : ::getpid());
  status.set_revision(orders_.size().revision());
  status.set_restarts(restarts_);
  if (reports().empty()) {
    status.set_trouble(lastDeath_.empty() ? "" : "it " + lastDeath_);
    return status;
  }
  status.set_epoch(UINT32_MAX);
  status.set_settled(true);
  status.set_drained(true);
  status.set_paused(true);
  for (const Loop& loop : loops_) {
    const proto::Report& report = *loop.report;
    status.set_epoch(std::min(status.epoch(), report.epoch()));
    status.set_settled(status.settled() && report.settled());
    status.set_drained(status.drained() && report.drained());
    status.set_paused(status.paused() && report.paused());
    status.set_links(status.links() + report.links());
    if (status.trouble().empty()) status.set_trouble(obstacleOf(report, loop.wasReady));
  }
  status.set_state(status.trouble().empty() ? proto::WorkerStatus::READY
                                            : proto::WorkerStatus::WAITING);
  if (std::ranges::any_of(loops_, [&](const Loop& loop) { return isSilent(loop); })) {
    status.set_trouble(
        "a thread has stopped reporting, so its counts are old; a bolt may be stuck");
  }
  return status;
}

}  // namespace millrace
