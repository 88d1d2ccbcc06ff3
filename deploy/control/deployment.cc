#include "deploy/control/deployment.h"

#include <fmt/format.h>

#include <algorithm>

#include "deploy/control/changes.h"
#include "deploy/control/survey.h"
#include "deploy/outline.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

using WorkerStatus = proto::WorkerStatus;

}  // namespace

Deployment::Deployment(Scheduler& scheduler, std::string name, Options options)
    : scheduler_(scheduler), name_(std::move(name)), options_(std::move(options)) {}

Result<Stored> Deployment::read() {
  if (const Result<> fit = checkName(name_); !fit) {
    const bool isFile =
        name_.ends_with(".yaml") || name_.ends_with(".yml") || name_.ends_with(".json");
    return refuse(isFile ? "give the topology's name, as `millrace list` shows it, and not its file"
                         : fit.error().message);
  }
  Result<std::optional<Stored>> stored = scheduler_.read(name_);
  if (!stored) return stored.error();
  if (*stored) return **std::move(stored);
  const Result<std::vector<std::string>> names = scheduler_.names();
  if (!names) return names.error();
  return refuse(
      fmt::format("no topology is called \"{}\"; {}", name_,
                  !names->empty() ? suggestion(name_, *names) : "none has been submitted"));
}

Error Deployment::refuse(std::string reason) {
  wasRefused_ = true;
  return {std::move(reason)};
}

Result<proto::Status> Deployment::status() {
  const Result<Stored> stored = read();
  if (!stored) return stored.error();
  return survey(scheduler_, *stored);
}

Result<> Deployment::write(const Stored& stored) {
  const Result<bool> written = scheduler_.write(stored);
  if (!written) return written.error();
  if (!*written) return Error{name_ + " was changed by someone else meanwhile; try again"};
  return {};
}

Result<Stored> Deployment::edit(const std::function<void(Stored&)>& change) {
  // Not for ever, since Nomad answers for a locked variable as it does for a lost race.
  constexpr int kMostTries = 20;
  for (int tries = 0; tries < kMostTries; ++tries) {
    Result<Stored> stored = read();
    if (!stored) return stored;
    change(*stored);
    const Result<bool> written = scheduler_.write(*stored);
    if (!written) return written.error();
    if (*written) return stored;
  }
  return Error{"someone else keeps changing the record of " + name_ + ", or has locked it"};
}

Result<> Deployment::scale(const Scaling& scaling) {
  Result<Stored> stored = read();
  if (!stored) return stored.error();
  const Result<Bundle> running = Bundle::unpack(stored->record, stored->secrets);
  if (!running) {
    return Error{std::string(trim(running.error().message)) +
                 "; use the release that submitted it, or submit it again"};
  }
  proto::Size& size = *stored->record.mutable_size();
  if (const Result<> applied = applyScaling(running->topology, scaling, size); !applied) {
    return refuse(applied.error().message);
  }
  for (const std::string& line : sizeChanges(outlineOf(running->topology, running->record.size()),
                                             outlineOf(running->topology, size))) {
    options_.progress(line);
  }
  return rescale(*std::move(stored));
}

Result<> Deployment::rescale(Stored next) {
  const Result<proto::Status> before = status();
  if (!before) return before.error();
  proto::Size& size = *next.record.mutable_size();
  size.set_epoch(size.epoch() + 1);
  // Workers that are leaving must stay until their trees are done. New ones are asked for before
  // the record counts on them, so that a refusal changes nothing.
  const bool shrinks = std::cmp_less(size.workers(), before->workers_size());
  if (Result<> started = shrinks ? Result<>() : scheduler_.arrange(next.record); !started)
    return started;
  if (Result<> written = write(next); !written) {
    const Result<Stored> now = read();
    if (now && !shrinks) static_cast<void>(scheduler_.arrange(now->record));
    return written;
  }
  const Result<> settled = await("take the new size", [&](const WorkerStatus& worker) {
    const bool left =
        worker.index() >= size.workers() && worker.state() == WorkerStatus::UNREACHABLE;
    return left || (worker.epoch() >= size.epoch() && worker.settled());
  });
  if (!settled) return settled.error();
  return shrinks ? dismissSurplus(size.workers()) : Result<>();
}

// The counts of a process that goes would go with it, so the record keeps them.
Result<> Deployment::dismissSurplus(uint32_t workers) {
  const auto isDrained = [&](const WorkerStatus& worker) {
    return worker.index() < workers || worker.state() == WorkerStatus::UNREACHABLE ||
           worker.drained();
  };
  if (const auto drained = await("drain", isDrained); !drained) return drained.error();
  const Result<Stored> stored = edit([&](Stored& now) { keepSurplusCounts(scheduler_, now); });
  if (!stored) return stored.error();
  if (Result<> stopped = scheduler_.arrange(stored->record); !stopped) return stopped;
  return await("stop", [&](const WorkerStatus& worker) { return worker.index() < workers; });
}

Result<> Deployment::setActive(bool active) {
  const Result<Stored> stored = edit([&](Stored& now) { now.record.set_paused(!active); });
  if (!stored) return stored.error();
  return await(active ? "activate" : "deactivate", [&](const WorkerStatus& worker) {
    const bool running =
        worker.state() == WorkerStatus::READY || worker.state() == WorkerStatus::WAITING;
    return running && worker.paused() != active;
  });
}

// Not draining in time is no error: what is pending goes back to its source.
Result<> Deployment::drain() {
  const Result<Stored> stored = edit([](Stored& now) { now.record.set_paused(true); });
  if (!stored) return stored.error();
  // Workers don't follow a record whose update was cut off. They drain when they are stopped.
  if (stored->secrets.revision() != stored->record.size().revision()) return {};
  options_.progress("draining " + name_);
  const auto drained = await("drain", [](const WorkerStatus& worker) {
    return worker.state() == WorkerStatus::UNREACHABLE || worker.state() == WorkerStatus::FAILED ||
           (worker.paused() && worker.drained());
  });
  if (!drained)
    options_.progress(drained.error().message + "; what is pending goes back to its source");
  return {};
}

Result<> Deployment::printLogs(uint64_t lines, bool follow) {
  const Result<Stored> stored = read();
  return stored ? scheduler_.printLogs(name_, lines, follow) : stored.error();
}

Result<> Deployment::kill() {
  const Result<> drained = drain();
  return drained ? scheduler_.remove(name_) : drained;
}

Result<> Deployment::awaitReady(const proto::Size& size) {
  return await("become ready", [&](const WorkerStatus& worker) {
    return worker.index() >= size.workers() ||
           (worker.state() == WorkerStatus::READY && worker.revision() == size.revision());
  });
}

Result<> Deployment::await(std::string_view goal, const WorkerCondition& holds) {
  return awaitWorkers({name_, goal, options_.patience, options_.progress}, holds, [this] {
    Result<proto::Status> now = status();
    return Sighting{std::move(now), wasRefused_};
  });
}

}  // namespace millrace
