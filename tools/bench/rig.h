#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "tools/bench/feed.h"

// Runs a topology in a newly started program and measures it. Besides the usual types, a topology
// may use the spout `samples` and the bolts `fan` and `tally`, which rig_components.cc describes.
namespace millrace::bench {

// Resident, in megabytes.
struct Memory {
  // The sum of each process's peak, so a page that they share counts in each.
  double peak = 0;
  // The part that the first process maps from the program and its libraries.
  double files = 0;
};

struct Measurement {
  uint64_t sent = 0;
  Yield yield;
  // Of all the topology's processes, from when its definition and the bodies are loaded.
  double cpuSeconds = 0;
  double wallSeconds = 0;
  Memory memory;
  // With `Feed::digests`: from the start of the program.
  double secondsToFirstOutput = 0;
  // With a rate: from when a message was due until each of its outputs arrived, in order.
  std::vector<float> latencyMicroseconds;

  double nanosecondsEach() const { return cpuSeconds * 1e9 / static_cast<double>(sent); }
  double percentile(double share) const;
};

// With a broker as its source, the topology runs until it is idle. Throws if anything fails.
Measurement measure(const std::string& topology, const Feed& feed);

// `measure` starts this program again with `kRigOption` and a descriptor, and `main` calls this.
constexpr std::string_view kRigOption = "--rig";
int runRig(int boardDescriptor);

// What the rig's components read and write. The memory is shared with every worker.
struct Board {
  Feed feed;
  double cpuSecondsToLoad = 0;
  TimePoint loaded;
  Memory memory;
  std::atomic<TimePoint> firstOutput;
  std::atomic<uint64_t> sent;
  std::atomic<uint64_t> messages;
  std::atomic<uint64_t> bytes;
  std::atomic<uint64_t> digest;
  std::atomic<size_t> latencies;
  // They follow the board in its mapping, where only those that are written take memory.
  static constexpr size_t kMostLatencies = 1 << 20;
  float* latencyMicroseconds() { return reinterpret_cast<float*>(this + 1); }
};
// These two are for components, once they are open.
Board& board();
const std::vector<std::string>& loadedBodies();

}  // namespace millrace::bench
