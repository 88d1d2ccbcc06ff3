#include "topology/amqp/stable_ids.h"

#include <xxhash.h>

#include <algorithm>

namespace millrace::amqp {
namespace {

Bytes hexAfter(std::string_view prefix, const TupleId& id) {
  char* to = nullptr;
  Bytes text = Bytes::allocate(prefix.size() + 32, to);
  to = std::ranges::copy(prefix, to).out;
  for (const uint64_t half : {id.high, id.low}) {
    for (int shift = 60; shift >= 0; shift -= 4) *to++ = "0123456789abcdef"[half >> shift & 0xf];
  }
  return text;
}

}  // namespace

Bytes messageIdOf(const Tuple& tuple) {
  return hexAfter("ID:", tuple.lineage().id);
}

Bytes duplicateIdOf(const Tuple& tuple, std::string_view sink) {
  TupleId id = tuple.lineage().id;
  const Origin& origin = tuple.origin();
  for (const std::string_view part :
       {sink, std::string_view(origin.component), std::string_view(origin.stream),
        tuple.message().body().view()}) {
    id.low = XXH3_64bits_withSeed(part.data(), part.size(), id.low);
  }
  return hexAfter("", id);
}

}  // namespace millrace::amqp
