#include "topology/tracking/tuple_ids.h"

#include <algorithm>
#include <random>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace millrace {

Bytes hexAfter(std::string_view prefix, const TupleId& id) {
  char* to = nullptr;
  Bytes text = Bytes::allocate(prefix.size() + 32, to);
  to = std::ranges::copy(prefix, to).out;
  for (const uint64_t half : {id.high, id.low}) {
    for (int shift = 60; shift >= 0; shift -= 4) *to++ = "0123456789abcdef"[half >> shift & 0xf];
  }
  return text;
}

std::string TupleId::hex() const {
  return hexAfter("", *this).str();
}

Lineage descend(const Lineage& from, Descent descent) {
  using enum Descent::Kind;
  if (descent.kind == kItem || descent.kind == kLastItem) {
    return {{},   from.attempt, from.id.low | 1, descent.ordinal, descent.kind == kLastItem,
            true, from.stable,  from.alone};
  }
  const bool derived = from.derived || descent.kind == kEmitted;
  return {{}, from.attempt, from.parent, from.ordinal, from.last, derived, from.stable, from.alone};
}

uint64_t idOrdinal(Descent descent) {
  // Keeps an item's ordinal apart from those of plain emits.
  constexpr uint64_t kItemOrdinals = uint64_t{1} << 32;
  return descent.kind >= Descent::Kind::kItem ? kItemOrdinals | descent.ordinal : descent.ordinal;
}

const Lineage& Tuple::deriveLineage() const {
  const Lineage& from = anchor_->lineage();
  Lineage* own = std::construct_at(&derived_, descend(from, descent_));
  own->id = childId(from.id, salt_, idOrdinal(descent_));
  return *(lineage_ = own);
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
