#pragma once

#include <map>
#include <string>
#include <vector>

// One target for each parser that Millrace has of its own. A target takes any bytes, and throws
// only if the parser breaks a promise.
namespace millrace::fuzz {

struct Target {
  void (*run)(std::string_view input);
  // Where fuzzing starts, and each input that once found a fault. The tests run them all.
  std::vector<std::string> seeds;
};

const std::map<std::string, Target>& targets();

// Those that need more than a few lines have files of their own.
Target frameTarget();
Target xmlTarget();
Target jsonTarget();

}  // namespace millrace::fuzz
