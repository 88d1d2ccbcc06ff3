#pragma once

#include <cstdint>
#include <cstring>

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

}  // namespace millrace
