#include "topology/amqp/stable_ids.h"

#include <xxhash.h>

#include <algorithm>

#include "topology/message/amqp_message.h"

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
  const Message& message = tuple.message();
  const auto mix = [&](std::string_view part) {
    id.low = XXH3_64bits_withSeed(part.data(), part.size(), id.low);
  };
  for (const std::string_view part : std::initializer_list<std::string_view>{
           sink, origin.component, origin.stream, message.body(), message.headers().type,
           message.headers().correlationId}) {
    mix(part);
  }
  for (std::string scratch; const Entry& property : message.properties()) {
    if (property.name == kDuplicateIdProperty) continue;
    mix(property.name);
    mix(property.value.text(scratch));
  }
  return hexAfter("", id);
}

}  // namespace millrace::amqp
