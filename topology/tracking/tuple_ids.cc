#include "topology/tracking/tuple_ids.h"

#include <fmt/core.h>

#include <random>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace millrace {

std::string TupleId::hex() const {
  return fmt::format("{:016x}{:016x}", high, low);
}

TupleId idOfText(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return {hash.high64, hash.low64};
}

uint64_t hashText(std::string_view text, uint64_t seed) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

uint64_t randomBits() {
  std::random_device device;
  return uint64_t{device()} << 32 | device();
}

}  // namespace millrace
