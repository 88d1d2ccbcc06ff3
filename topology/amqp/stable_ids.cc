#include "topology/amqp/stable_ids.h"

#include <xxhash.h>

#include "topology/message/amqp_message.h"
#include "topology/tracking/tuple_ids.h"

namespace millrace::amqp {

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
