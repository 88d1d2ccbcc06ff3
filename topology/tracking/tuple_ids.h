#pragma once

#include <string_view>

#include "topology/api/tuple.h"

// Ids reach brokers, which use them to drop duplicates, so these hashes must never change.
namespace millrace {

// A bijection that spreads every bit.
inline uint64_t scramble(uint64_t value) {
  value = (value ^ value >> 32) * 0x9FB21C651E98DF25;
  return value ^ value >> 29;
}

// The id of a parent's `ordinal`th child on the edge with this salt. For a given edge and ordinal,
// no two parents give the same one.
inline TupleId childId(TupleId parent, uint64_t salt, uint64_t ordinal) {
  const uint64_t low = scramble(parent.low ^ (salt + ordinal * 0x9E3779B97F4A7C15));
  return {scramble(parent.high + low), low};
}

// The prefix, and then the id's 32 hex digits.
Bytes hexAfter(std::string_view prefix, const TupleId& id);

// A child's lineage but for its id, and the ordinal that goes into that.
Lineage descend(const Lineage& from, Descent descent);
uint64_t idOrdinal(Descent descent);

TupleId idOfText(std::string_view text);
uint64_t hashText(std::string_view text, uint64_t seed = 0);
uint64_t randomBits();

}  // namespace millrace
