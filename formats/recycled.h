#pragma once

#include <array>
#include <cstddef>

#include "topology/base/ref.h"

namespace millrace {

// An object to hold the parse of a body: one of this thread's that no message uses any more, so
// that its storage is reused. A large body gets its own, whose memory goes with its message.
template <class Parsed>
Ref<Parsed> recycled(size_t bodySize) {
  constexpr size_t kLargeBody = size_t{256} << 10;
  static thread_local std::array<Ref<Parsed>, 4> kept;
  if (bodySize >= kLargeBody) return makeRef<Parsed>();
  for (Ref<Parsed>& candidate : kept) {
    if (!candidate) candidate = makeRef<Parsed>();
    if (!candidate->isShared()) return candidate;
  }
  // All are held by messages that wait for something. Let the last go with its message.
  kept.back() = makeRef<Parsed>();
  return kept.back();
}

}  // namespace millrace
