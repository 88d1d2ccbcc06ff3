#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tools/bench/workloads.h"

namespace millrace::bench {

// A job that Millrace and each peer do: the four workloads, a router and a word count.
struct Contest {
  Workload workload;
  // The entries of `bolts` and `streams` that lead from a spout `in` to a bolt `out`.
  std::function<std::string(uint32_t parallelism)> bolts;
  std::string streams;
  bool countsWords = false;

  // From the rig's spout to its tally.
  std::string topology(int workers, uint32_t threads) const;
  // For the real program, from one file to another.
  std::string fileTopology(const std::string& input, const std::string& output) const;
};

std::vector<Contest> contests();

}  // namespace millrace::bench
