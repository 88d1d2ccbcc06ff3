#pragma once

#include <deque>
#include <functional>

#include "topology/metrics/failure_log.h"
#include "topology/runtime/layout.h"
#include "topology/runtime/pace.h"
#include "topology/tracking/joins.h"

namespace millrace {

class Lane;

// What the tasks, lanes and links of one loop share.
struct LoopState {
  const Topology& topology;
  EventLoop& loop;
  Layout layout;
  LoopId self = 0;
  // The host and worker, as failures name them.
  std::string host;
  // Takes the lines of `try --explain`.
  std::function<void(std::string)> explain;
  bool logsFailures = true;

  Trees trees;
  Joins joins{trees};
  Pace pace;
  FailureLog failures;
  // Each lane that has tuples queued, in the order in which they are served.
  std::deque<Lane*> waitingLanes;
  // While a bolt is being timed, where the bolts that it calls add their own time.
  Duration* nestedTime = nullptr;
  std::string abortReason;

  void abort(std::string reason) {
    if (abortReason.empty()) abortReason = std::move(reason);
  }
};

}  // namespace millrace
