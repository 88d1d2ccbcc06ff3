#pragma once

#include <string>
#include <vector>

#include "tools/bench/contests.h"
#include "tools/bench/rig.h"
#include "tools/bench/suite.h"
#include "topology/base/result.h"

// Takes Millrace, or one of the peers in tools/peers, through a contest.
namespace millrace::bench {

// In microseconds, at `rate` messages a second.
struct Latency {
  double rate = 0;
  double p50 = 0;
  double p99 = 0;
  double p999 = 0;
};

struct Figures {
  // Of one pass over the bodies.
  Yield yield;
  // A measurement for each round.
  std::vector<Measurement> oneCore;
  std::vector<Measurement> twoCores;
  // A peer's, at half its top rate.
  Latency latency;
  double peakMegabytes = 0;
  double secondsToFirst = 0;
};

struct Heat {
  const Contest& contest;
  const Settings& settings;
  Feed feed;
};

// Fetches and compiles a peer if need be, and returns its file of arguments for `java`.
Result<std::string> buildPeer(const std::string& name);

// These two throw if any run's outputs are not those that Millrace gives in one pass.
Figures runMillrace(const Heat& heat);
Figures runPeer(const Heat& heat, const std::string& arguments, const Yield& expected);
Latency millraceLatency(const Heat& heat, double rate);

}  // namespace millrace::bench
