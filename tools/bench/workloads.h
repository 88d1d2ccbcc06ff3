#pragma once

#include <functional>
#include <string>
#include <vector>

namespace millrace::bench {

// What a workload's output is checked by.
struct Yield {
  uint64_t messages = 0;
  uint64_t bytes = 0;
  // Of the outputs' content, in any order. Only `Feed::digests` fills it in.
  uint64_t digest = 0;

  void add(size_t size) {
    ++messages;
    bytes += size;
  }
  bool operator==(const Yield& other) const = default;
};

// Select, then a branch on each item's status, then a formatted alert for each late item.
struct Workload {
  std::string name;
  // A body of about this size, with items of about 100 bytes. Each seed gives another.
  std::function<std::string(size_t size, uint64_t seed)> body;
  // The select bolt's keys for one ruleset, and the branch bolt's keys.
  std::string selection;
  std::string condition;
  // The same work with nothing but the library, which it names.
  std::string library;
  std::function<void(const std::string& body, Yield& yield)> bare;

  // The entries of `bolts` and `streams` that lead from a spout `in` to a bolt `out`.
  std::string bolts(uint32_t parallelism) const;
  static std::string streams();
};

const std::vector<Workload>& workloads();
// In a body of about this size.
size_t itemCount(size_t size);

}  // namespace millrace::bench
