#pragma once

#include <bit>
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

inline ByteBlock blockOf(char byte) {
  return ByteBlock{} + static_cast<signed char>(byte);
}

// `maskOf`, for a processor that has no instruction for it.
inline uint32_t computedMaskOf(ByteBlock outcomes) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t halves[2];
  std::memcpy(halves, &outcomes, sizeof halves);
  const auto gather = [](uint64_t half) {
    return (half & 0x8080808080808080) * 0x2040810204081 >> 56;
  };
  return gather(halves[0]) | gather(halves[1]) << 8;
}

// A bit for each byte that a comparison held for, with the first byte's lowest.
inline uint32_t maskOf(ByteBlock outcomes) {
#ifdef __SSE2__
  using Chars = char __attribute__((vector_size(16)));
  return __builtin_ia32_pmovmskb128(std::bit_cast<Chars>(outcomes));
#else
  return computedMaskOf(outcomes);
#endif
}

}  // namespace millrace
