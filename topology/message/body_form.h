#pragma once

#include <optional>

#include "topology/message/message.h"

namespace millrace {

// The AMQP section that carried a body.
enum class Framing : uint8_t {
  // What a JMS client sends for the body's type.
  kUsual,
  kData,
  kBinaryValue,
  kNullValue,
  // The body is the encoded value, or the encoded list.
  kValue,
  kSequence,
  kAbsent,
};

// The `form` of MessageParts: all that is needed to send a body on as it came.
struct BodyForm {
  BodyType type = BodyType::kText;
  Framing framing = Framing::kUsual;
  // It came with no annotation that names its JMS type.
  bool unannotated = false;
  // The bytes are a VerbatimBody.
  bool verbatim = false;

  uint8_t pack() const {
    return static_cast<int>(type) | static_cast<int>(framing) << 3 | unannotated << 6 |
           verbatim << 7;
  }
  static BodyForm unpack(uint8_t form) {
    return {static_cast<BodyType>(form & 7), static_cast<Framing>(form >> 3 & 7), (form & 64) != 0,
            (form & 128) != 0};
  }
};

// A body together with the sections that it came in, for when they can't be rebuilt from it: there
// were several, or a footer, or the text was not UTF-8.
struct VerbatimBody {
  std::string_view body;
  std::string_view sections;

  Bytes pack() const;
  static VerbatimBody unpack(std::string_view packed);
};

}  // namespace millrace
