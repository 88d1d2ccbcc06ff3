#pragma once

#include <functional>
#include <string>
#include <vector>

namespace millrace::bench {

// The property `customer` goes from `c0` up to this many values, body by body.
constexpr size_t kCustomers = 200;
constexpr size_t kUsualProperties = 5;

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
  Yield times(uint64_t passes) const {
    return {messages * passes, bytes * passes, digest * passes};
  }
  // Throws unless the two are equal.
  void require(const Yield& expected, std::string_view whose) const;
  bool operator==(const Yield& other) const = default;
};

// A job and its input. tools/peers/common/Work.java has each one under the same name.
struct Workload {
  std::string name;
  // A body of about this size. Each seed gives another.
  std::function<std::string(size_t size, uint64_t seed)> body;
  // The keys of the first bolt.
  std::string selection;
  // The keys of a branch on each item, if there is one. A formatted alert follows each late item.
  std::string condition;
  // The same work with nothing but the library, which it names. Only the pipelines have it.
  std::string library;
  std::function<void(const std::string& body, Yield& yield)> bare;
  size_t properties = kUsualProperties;
  // A larger body would show nothing new.
  size_t largestSize = SIZE_MAX;
  // Whether two tasks count the items, under a fields grouping.
  bool countsWords = false;
  // Millrace sorts an element's attributes and the peers don't, so their order is not compared.
  bool ignoresOrder = false;

  // From the rig's spout to its tally. With two workers, the second has all after the first bolt.
  std::string topology(int workers, uint32_t threads) const;
  // The entries of `bolts` and `streams` that lead from a spout `in` to a bolt `out`. `later` is
  // added to the keys of each bolt after the first.
  std::string bolts(uint32_t parallelism, std::string_view later = "") const;
  std::string streams() const;
};

const std::vector<Workload>& workloads();
// Its place among them.
size_t workloadCalled(std::string_view name);

}  // namespace millrace::bench
