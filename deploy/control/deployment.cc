#include "deploy/control/deployment.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "deploy/control/changes.h"
#include "deploy/control/survey.h"
#include "deploy/outline.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

using WorkerStatus = proto::WorkerStatus;

// A size that `scale` chose stays, unless the file now says something else than it did. Workers
// that go on running know only the earlier file, so each number that has changed is written out.
proto::Size carriedSize(const Bundle& running, const Topology& next) {
  proto::Size size = running.record.size();
  const TopologyConfig& config = next.config;
  if (config.workers != running.topology.config.workers || !config.checkWorkers(size.workers())) {
    size.set_workers(config.workers);
  }
  if (config.threads > 0) size.set_threads(config.threads);
  auto& chosen = *size.mutable_parallelism();
  chosen.clear();
  for (const ComponentDefinition& component : next.components) {
    const ComponentDefinition* old = running.topology.find(component.id);
    const auto& scaled = running.record.size().parallelism();
    if (old == nullptr || component.declaration.singleton ||
        old->leastTasks != component.leastTasks)
      continue;
    if (old->parallelism != component.parallelism) {
      if (component.leastTasks == 0) chosen[component.id] = component.parallelism;
    } else if (scaled.contains(component.id)) {
      chosen[component.id] = scaled.at(component.id);
    }
  }
  return size;
}

std::string describe(const WorkerStatus& worker) {
  return fmt::format("worker {}{}{} is {}{}{}", worker.index(), worker.host().empty() ? "" : " on ",
                     worker.host(), stateOf(worker), worker.trouble().empty() ? "" : ": ",
                     worker.trouble());
}

}  // namespace

Result<> applyScaling(const Topology& topology, const Deployment::Scaling& scaling,
                      proto::Size& size) {
  if (scaling.workers) {
    if (Result<> fits = topology.config.checkWorkers(*scaling.workers); !fits) return fits;
    size.set_workers(*scaling.workers);
  }
  for (const auto& [id, tasks] : scaling.tasks) {
    const ComponentDefinition* component = topology.find(id);
    if (component == nullptr) {
      std::vector<std::string> ids(topology.components.size());
      std::ranges::transform(topology.components, ids.begin(), &ComponentDefinition::id);
      return Error{fmt::format("{} has no spout or bolt \"{}\"; {}", topology.name, id,
                               suggestion(id, ids))};
    }
    if (tasks < 1 || tasks > ComponentDefinition::kMostTasks) {
      return Error{
          fmt::format("{} can have from 1 to {} tasks", id, ComponentDefinition::kMostTasks)};
    }
    if (tasks > 1 && component->declaration.singleton)
      return Error{id + " can only run as a single task"};
    (*size.mutable_parallelism())[id] = tasks;
  }
  return {};
}

Deployment::Deployment(Scheduler& scheduler, std::string name, Options options)
    : scheduler_(scheduler), name_(std::move(name)), options_(std::move(options)) {}

Result<Stored> Deployment::read() {
  if (const Result<> fit = checkName(name_); !fit) return refuse(fit.error().message);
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
  while (true) {
    Result<Stored> stored = read();
    if (!stored) return stored;
    change(*stored);
    const Result<bool> written = scheduler_.write(*stored);
    if (!written) return written.error();
    if (*written) return stored;
  }
}

Result<> Deployment::submit(Bundle bundle, const Submission& submission) {
  Result<> fit = checkName(name_);
  if (fit && submission.workers) fit = bundle.topology.config.checkWorkers(*submission.workers);
  if (!fit) return refuse(fit.error().message);
  bundle.record.set_name(name_);
  Result<std::optional<Stored>> stored = scheduler_.read(name_);
  if (!stored) return stored.error();
  return *stored ? update(std::move(bundle), **std::move(stored), submission)
                 : create(std::move(bundle), submission);
}

Result<std::vector<std::string>> Deployment::review(const Bundle& bundle) {
  Result<Review> review = scheduler_.review({bundle.record, bundle.secrets});
  if (!review) return review.error();
  if (!review->objection.empty()) return refuse(review->objection);
  return std::move(review->changes);
}

Result<> Deployment::create(Bundle bundle, const Submission& submission) {
  const uint32_t workers = submission.workers.value_or(bundle.topology.config.workers);
  bundle.makeFirstRevision(workers, scheduler_.defaultThreads(workers));
  if (const auto reviewed = review(bundle); !reviewed) return reviewed.error();
  const proto::Size& size = bundle.record.size();
  options_.progress(fmt::format("{} {} on {} worker{}",
                                submission.dryRun ? "would start" : "starting", name_,
                                size.workers(), size.workers() == 1 ? "" : "s"));
  if (submission.dryRun) return {};
  if (Result<> written = write({bundle.record, bundle.secrets}); !written) return written;
  if (Result<> started = scheduler_.arrange(bundle.record); !started) {
    const Result<> removed = scheduler_.remove(name_);
    return removed ? started : Error{started.error().message + "; " + removed.error().message};
  }
  return awaitReady(size);
}

Result<> Deployment::update(Bundle bundle, Stored stored, const Submission& submission) {
  const Result<Bundle> running = stored.secrets.token().empty()
                                     ? Error{name_ + " has lost its secrets"}
                                     : Bundle::unpack(stored.record, stored.secrets);
  if (!running) return Error{running.error().message + "; kill it, and submit again"};
  proto::Size& size = *bundle.record.mutable_size() = carriedSize(*running, bundle.topology);
  if (submission.workers) size.set_workers(*submission.workers);
  Changes changes = changesBetween(*running, bundle);
  if (changes.unrelated && !submission.replace) {
    return refuse(fmt::format(
        "the name \"{}\" is in use by another topology, from {}; choose a --name, or --replace it",
        name_, stored.record.main_file()));
  }
  const Result<std::vector<std::string>> rehosting = review(bundle);
  if (!rehosting) return rehosting.error();
  std::ranges::copy(*rehosting, std::back_inserter(changes.lines));
  changes.needsRestart |= !rehosting->empty();
  // An update was cut off between the record and its secrets.
  if (stored.secrets.revision() != size.revision()) {
    changes.lines.emplace_back("finish an earlier update");
    changes.needsRestart = true;
  }
  if (const auto now = status(); changes.lines.empty() && now && stateOf(*now) == "failed") {
    changes = {{"restart, since it has failed"}, true};
  }
  for (const std::string& line : changes.lines) options_.progress(line);
  if (changes.lines.empty()) options_.progress(name_ + " is unchanged");
  if (submission.dryRun) return {};

  bundle.record.set_paused(stored.record.paused());
  if (!changes.needsRestart) *bundle.record.mutable_retired() = stored.record.retired();
  stored.record = bundle.record;
  *stored.secrets.mutable_variables() = bundle.secrets.variables();
  if (changes.needsRestart) return restartWith(std::move(stored));
  if (!changes.lines.empty()) return rescale(std::move(stored));
  Result<> done = write(stored);
  if (done) done = scheduler_.arrange(stored.record);
  return done ? awaitReady(size) : done;
}

// Two revisions can't exchange tuples, so the old one drains first, and nothing is replayed.
Result<> Deployment::restartWith(Stored next) {
  if (Result<> drained = drain(); !drained) return drained;
  const Result<Stored> paused = read();
  if (!paused) return paused.error();
  next.version = paused->version;
  proto::Size& size = *next.record.mutable_size();
  size.set_revision(paused->record.size().revision() + 1);
  size.set_epoch(0);
  next.secrets.set_revision(size.revision());
  Result<> done = write(next);
  if (done) done = scheduler_.arrange(next.record);
  return done ? awaitReady(size) : done;
}

Result<> Deployment::scale(const Scaling& scaling) {
  Result<Stored> stored = read();
  if (!stored) return stored.error();
  const Result<Bundle> running = Bundle::unpack(stored->record, stored->secrets);
  if (!running) return running.error();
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
  const Result<proto::Status> settled = await("take the new size", [&](const WorkerStatus& worker) {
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
  const auto gone =
      await("stop", [&](const WorkerStatus& worker) { return worker.index() < workers; });
  return gone ? Result<>() : gone.error();
}

Result<> Deployment::setActive(bool active) {
  const Result<Stored> stored = edit([&](Stored& now) { now.record.set_paused(!active); });
  if (!stored) return stored.error();
  const auto done = await(active ? "activate" : "deactivate", [&](const WorkerStatus& worker) {
    const bool running =
        worker.state() == WorkerStatus::READY || worker.state() == WorkerStatus::WAITING;
    return running && worker.paused() != active;
  });
  return done ? Result<>() : done.error();
}

// Not draining in time is no error: what is pending goes back to its source.
Result<> Deployment::drain() {
  const Result<Stored> stored = edit([](Stored& now) { now.record.set_paused(true); });
  if (!stored) return stored.error();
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
  const auto ready = await("become ready", [&](const WorkerStatus& worker) {
    return worker.index() >= size.workers() ||
           (worker.state() == WorkerStatus::READY && worker.revision() == size.revision());
  });
  return ready ? Result<>() : ready.error();
}

Result<proto::Status> Deployment::await(std::string_view goal, const Condition& holds) {
  const TimePoint began = Clock::now();
  for (std::string told;;) {
    Result<proto::Status> now = status();
    if (!now) return now;
    std::vector<std::string> lacking;
    for (const WorkerStatus& worker : now->workers()) {
      if (holds(worker)) continue;
      if (worker.state() == WorkerStatus::FAILED && worker.revision() == now->size().revision()) {
        return Error{describe(worker)};
      }
      lacking.push_back(describe(worker));
    }
    if (lacking.empty()) return now;
    const Duration waited = Clock::now() - began;
    const std::string line = fmt::format("{}", fmt::join(lacking, "; "));
    if (waited >= options_.patience) {
      return Error{fmt::format("{} did not {} within {:g} s: {}", name_, goal,
                               toSeconds(options_.patience), line)};
    }
    if (waited > std::chrono::seconds(1) && std::exchange(told, line) != line) {
      options_.progress(fmt::format("waiting for it to {}: {}", goal, line));
    }
    std::this_thread::sleep_for(std::clamp<Duration>(waited / 5, std::chrono::milliseconds(20),
                                                     std::chrono::milliseconds(500)));
  }
}

}  // namespace millrace
