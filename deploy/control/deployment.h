#pragma once

#include <functional>

#include "deploy/control/waiting.h"
#include "deploy/scaling.h"
#include "deploy/scheduler.h"
#include "topology/base/clock.h"

namespace millrace {

// A submitted topology as the verbs see it, on any scheduler. Every change is a compare-and-swap of
// its record, followed by a wait for the workers to follow.
class Deployment {
 public:
  struct Options {
    // How long to wait for the workers, each time.
    Duration patience = std::chrono::seconds(60);
    // Told of each step.
    std::function<void(const std::string&)> progress = [](const std::string& /*line*/) {};
  };

  Deployment(Scheduler& scheduler, std::string name, Options options);

  struct Submission {
    // In place of the file's.
    std::optional<uint32_t> workers;
    // Only says what would change.
    bool dryRun = false;
    // Even if the running topology of this name is another altogether.
    bool replace = false;
  };
  // Starts the topology, or updates the one that is running.
  Result<> submit(Bundle bundle, const Submission& submission);

  Result<> scale(const Scaling& scaling);
  Result<> setActive(bool active);
  // Drains, for at most the patience, and then stops and forgets the topology.
  Result<> kill();

  // A worker that does not answer is listed as unreachable.
  Result<proto::Status> status();
  Result<Stored> read();
  Result<> printLogs(uint64_t lines, bool follow);

  // Whether an error lay in what was asked for, so that nothing was changed.
  bool wasRefused() const { return wasRefused_; }

 private:
  // What the scheduler would change in how the workers are hosted. It may refuse.
  Result<std::vector<std::string>> review(const Bundle& bundle);
  Result<> create(Bundle bundle, const Submission& submission);
  Result<> update(Bundle bundle, Stored stored, const Submission& submission);
  Result<> restartWith(Stored next);
  // Stores `next`, whose size has changed, and sees the new epoch through.
  Result<> rescale(Stored next);
  Result<> dismissSurplus(uint32_t workers);
  Error refuse(std::string reason);
  Result<Stored> edit(const std::function<void(Stored&)>& change);
  Result<> write(const Stored& stored);
  Result<> drain();
  // For the record's workers, and any surplus ones.
  Result<> await(std::string_view goal, const WorkerCondition& holds);
  Result<> awaitReady(const proto::Size& size);

  Scheduler& scheduler_;
  std::string name_;
  Options options_;
  bool wasRefused_ = false;
};

}  // namespace millrace
