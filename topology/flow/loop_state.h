#pragma once

#include <deque>
#include <functional>

#include "topology/flow/layout.h"
#include "topology/flow/pace.h"
#include "topology/metrics/failure_log.h"
#include "topology/metrics/taps.h"
#include "topology/tracking/joins.h"

namespace millrace {

class Lane;

// The oldest epoch that a loop's spouts have trees of, and the newest that it has routes for.
struct EpochSpan {
  uint32_t oldest = 0;
  uint32_t newest = 0;

  bool operator==(const EpochSpan& other) const = default;
};

struct NestedWork {
  Duration time{};
  int64_t tuples = 0;
};

// What the tasks, lanes and links of one loop share.
struct LoopState {
  const Topology& topology;
  EventLoop& loop;
  // The newest.
  Layout layout;
  LoopId self = 0;
  // The host and worker, as failures name them.
  std::string host;
  // Takes the lines of `try --explain`.
  std::function<void(std::string)> explain;
  bool logsFailures = true;
  Pace pace;

  uint32_t oldestEpoch = layout.epoch();
  // The epoch that new trees get.
  uint32_t spoutEpoch = layout.epoch();
  Trees trees;
  Joins joins{trees};
  FailureLog failures;
  Taps taps;
  // Each lane that has tuples queued, in the order in which they are served.
  std::deque<Lane*> waitingLanes;
  // While a bolt is being timed, where the bolts that it calls add their own work.
  NestedWork* nestedWork = nullptr;
  std::string abortReason;

  EpochSpan epochs() const { return {oldestEpoch, layout.epoch()}; }
  void abort(std::string reason) {
    if (abortReason.empty()) abortReason = std::move(reason);
  }
};

}  // namespace millrace
