#pragma once

#include <memory>
#include <vector>

#include "bolts/rules/filter.h"

namespace millrace {

// Finds the first of many filters that matches, at a cost that hardly grows with their number.
// Each alternative of a filter is filed under one of its tests. A message's values pick out the
// few filters that may match, and only those are run, so the index can't change an answer.
class RuleIndex {
 public:
  explicit RuleIndex(std::vector<const Filter*> filters);
  ~RuleIndex();

  // The filter's position, or their count if none matches.
  size_t firstMatch(const Message& message);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace millrace
