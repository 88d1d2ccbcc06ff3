#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace millrace {

// Sixteen bytes that the compiler compares at once, on any processor.
using ByteBlock = signed char __attribute__((vector_size(16)));

inline ByteBlock blockAt(const char* at) {
  ByteBlock block;
  std::memcpy(&block, at, sizeof block);
  return block;
}

// Whether a comparison held for any of the bytes.
inline bool anyOf(ByteBlock outcomes) {
  uint64_t halves[2];
  std::memcpy(halves, &outcomes, sizeof halves);
  return (halves[0] | halves[1]) != 0;
}

// The first byte that it held for, given that there is one.
inline size_t firstOf(ByteBlock outcomes) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t halves[2];
  std::memcpy(halves, &outcomes, sizeof halves);
  return (halves[0] != 0 ? std::countr_zero(halves[0]) : 64 + std::countr_zero(halves[1])) / 8;
}

// The same as `==`. Most names are so short that calling memcmp costs more than comparing them.
inline bool sameName(std::string_view left, std::string_view right) {
  const size_t size = left.size();
  if (size != right.size()) return false;
  if (size > 8) return left == right;
  const auto same = [&](size_t at, size_t bytes) {
    return std::memcmp(left.data() + at, right.data() + at, bytes) == 0;
  };
  if (size >= 4) return same(0, 4) && same(size - 4, 4);
  return size == 0 || (same(0, 1) && same(size / 2, 1) && same(size - 1, 1));
}

}  // namespace millrace
