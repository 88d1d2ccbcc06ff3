#pragma once

#include <string>
#include <vector>

namespace millrace::test {

struct StormOptions {
  uint64_t seed = 1;
  size_t messages = 10'000'000;
  size_t faults = 200;
  double longestSeconds = 12;
  double patienceSeconds = 120;
  std::vector<std::string> kinds;
  std::string acknowledge;
  std::string logFolder;
};

// Sends messages through storms of faults, prints the ledgers, and says whether they are clean.
bool runStorms(const StormOptions& options);

}  // namespace millrace::test
