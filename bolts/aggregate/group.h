#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "topology/api/tuple.h"
#include "topology/base/clock.h"

namespace millrace {

// The tuples that will become one message.
class Group {
 public:
  // As an item of one parent, which belongs at its ordinal.
  Result<> addItem(HeldTuple& tuple);
  // As one of `expected` messages, if that is known. A replay of a member is not counted again.
  void addMessage(HeldTuple tuple, std::optional<size_t> expected);

  size_t count() const { return places_.size(); }
  size_t bytes() const { return bytes_; }
  // Roughly what holding the tuples costs, their bodies included.
  size_t memory() const { return bytes_ + tuples_.size() * (kTupleOverhead + key.size()); }
  std::optional<size_t> expected() const { return expected_; }
  bool isComplete() const { return expected_ && count() >= *expected_; }

  // In order, each once.
  std::vector<const Message*> messages() const;
  // Replays too.
  std::vector<HeldTuple>& tuples() { return tuples_; }

  std::string key;
  // When its wait began.
  TimePoint since;

 private:
  static constexpr size_t kTupleOverhead = 256;

  void keep(HeldTuple tuple, std::optional<uint32_t> place);

  std::vector<HeldTuple> tuples_;
  // Each member's place in the result, and its position in `tuples_`.
  std::vector<std::pair<uint32_t, uint32_t>> places_;
  std::vector<bool> hasOrdinal_;
  std::unordered_map<uint64_t, uint32_t> positionById_;
  std::optional<size_t> expected_;
  size_t bytes_ = 0;
};

}  // namespace millrace
