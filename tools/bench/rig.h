#pragma once

#include <array>
#include <atomic>
#include <string>
#include <vector>

#include "tools/bench/workloads.h"
#include "topology/base/clock.h"

// Runs a topology in a process of its own and measures it. Besides the usual types, a topology may
// use the spout `samples` and the bolts `fan` and `tally`, which rig_components.cc describes.
namespace millrace::bench {

// The property `customer` goes from `c0` up to this many values, body by body.
constexpr size_t kCustomers = 200;

struct Feed {
  // Sent in turn.
  std::vector<std::string> bodies;
  // It stops at whichever comes first.
  Duration duration = std::chrono::seconds(1);
  uint64_t mostMessages = UINT64_MAX;
  // Messages a second; 0 is as fast as they are taken.
  double rate = 0;
  // Unless it is 0, the endpoints and the dashboard are served on it, with the token `bench`.
  uint16_t httpPort = 0;
  // With a rate, one output in this many is timed.
  uint64_t timedEvery = 1;
  bool digests = false;
};

struct Measurement {
  uint64_t sent = 0;
  Yield yield;
  // Of all the topology's processes.
  double cpuSeconds = 0;
  double wallSeconds = 0;
  // Of the largest one.
  double peakMegabytes = 0;
  // With a rate: from when a message was due until each of its outputs arrived, in order.
  std::vector<float> latencyMicroseconds;

  double nanosecondsEach() const { return cpuSeconds * 1e9 / static_cast<double>(sent); }
  double percentile(double share) const;
};

// Runs `child`, which must not return, in a new process, and fills in the times and the memory.
// Throws `failure` unless it ends well.
Measurement measureProcess(const std::function<void()>& child, const std::string& failure);
// With a broker as its source, the topology runs until it is idle. Throws if anything fails.
Measurement measure(const std::string& topology, const Feed& feed);

// Different bodies of about this size: 256, or fewer if they are large.
std::vector<std::string> bodiesOf(const Workload& workload, size_t size);
// The library alone, on the same feed. Throws unless it agrees with what the engine gave.
double bareNanoseconds(const Workload& workload, const Feed& feed, const Measurement& engine);
// The CPU time that `work` takes for one of the feed's bodies, in this process.
double nanosecondsForEachBody(const Feed& feed,
                              const std::function<void(const std::string&)>& work);

// What the rig's components read and write. The memory is shared with every worker.
struct Board {
  const Feed* feed = nullptr;
  std::atomic<uint64_t> sent;
  std::atomic<uint64_t> messages;
  std::atomic<uint64_t> bytes;
  std::atomic<uint64_t> digest;
  std::atomic<size_t> latencies;
  std::array<float, 1 << 20> latencyMicroseconds;
};
Board& board();

}  // namespace millrace::bench
