#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tools/bench/workloads.h"
#include "topology/base/clock.h"

namespace millrace::bench {

// What a run's source sends. It is plain data, so that it can be handed to another process.
struct Feed {
  size_t workloadIndex = 0;
  // Of a body, in bytes.
  size_t size = 1000;
  // It stops at whichever comes first. The time is looked at after each pass over the bodies.
  Duration duration = std::chrono::seconds(1);
  uint64_t mostMessages = UINT64_MAX;
  // Messages a second; 0 is as fast as they are taken.
  double rate = 0;
  // Unless it is 0, the endpoints and the dashboard are served on it, with the token `bench`.
  uint16_t httpPort = 0;
  // With a rate, one output in this many is timed.
  uint64_t timedEvery = 1;
  bool digests = false;

  const Workload& workload() const { return workloads().at(workloadIndex); }
  // 256, or fewer if they are large.
  size_t bodyCount() const;
  // They are sent in turn.
  std::vector<std::string> bodies() const;
  // The CPU time that `work` takes for one of the bodies, in this process.
  double nanosecondsForEachBody(const std::function<void(const std::string&)>& work) const;
};

// Next to nothing: this many messages, spread over that time.
Feed trickle(uint64_t messages, Duration time);

}  // namespace millrace::bench
