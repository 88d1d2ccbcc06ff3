#pragma once

#include <string>
#include <vector>

#include "tools/bench/rig.h"

// Takes Millrace, or one of the peers in tools/peers, through a heat.
namespace millrace::bench {

enum class Placement : uint8_t { kOneProcess, kTwoWorkers, kBrokerToBroker };

struct Heat {
  // Of one workload, by rising size. A peer takes them all in one JVM.
  std::vector<Feed> feeds;
  Placement placement = Placement::kOneProcess;
  // Whether to measure two cores and latency too.
  bool thorough = false;

  Duration roundLength() const { return feeds.front().duration / (thorough ? 1 : 2); }
};

// In microseconds, at `rate` messages a second.
struct Latency {
  double rate = 0;
  double p50 = 0;
  double p99 = 0;
  double p999 = 0;
};

// Of one engine on one feed.
struct Figures {
  // Of one pass over the bodies.
  Yield yield;
  // By a peer, in all its runs.
  uint64_t sent = 0;
  // A measurement for each round.
  std::vector<Measurement> oneCore;
  std::vector<Measurement> twoCores;
  Memory memory;
  double secondsToFirst = 0;
  // A peer's at half its top rate, and Millrace's at that same rate.
  Latency latency;
  Latency millraceLatency;
};

struct Peer {
  std::string name;
  // Its file of arguments for `java`.
  std::string arguments;
};

// Fetches and compiles it if need be. Throws if it can't.
Peer buildPeer(const std::string& name);

// These two give figures for each feed. They throw if any run's outputs are not those that Millrace
// gives in one pass, in one process.
std::vector<Figures> runMillrace(const Heat& heat);
std::vector<Figures> runPeer(const Peer& peer, const Heat& heat, const std::vector<Figures>& ours);
Latency millraceLatency(Feed feed, double rate);

}  // namespace millrace::bench
