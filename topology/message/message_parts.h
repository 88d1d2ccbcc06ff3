#pragma once

#include "topology/message/message.h"

namespace millrace {

// Takes a message apart for a frame, and puts it together again with nothing lost. Headers and
// properties are separate parts, so that those which many tuples share travel once.
class MessageParts {
 public:
  using HeaderPart = Ref<Section<Headers>>;
  using PropertyPart = Ref<Section<Entries>>;

  // Null when the message has none.
  static const HeaderPart& headers(const Message& message) { return message.headers_; }
  static const PropertyPart& properties(const Message& message) { return message.properties_; }

  static std::string_view encode(Section<Headers>& headers);
  static std::string_view encode(Section<Entries>& properties);
  static HeaderPart headersFrom(Bytes encoded);
  static PropertyPart propertiesFrom(Bytes encoded);

  // `form`, which is below 256, says how to read `bytes` back.
  struct Body {
    std::string_view bytes;
    uint8_t form;
  };
  static Body body(const Message& message);

  static Message assemble(HeaderPart headers, PropertyPart properties, Bytes body, uint8_t form);
};

}  // namespace millrace
