#pragma once

#include <string>

#include "topology/message/message.h"

namespace millrace {

// Only a text or bytes message can hold `what`, such as "XML".
inline Result<> checkHoldsText(const Message& message, std::string_view what) {
  const char* kind = nullptr;
  switch (message.type()) {
    case BodyType::kMap: kind = "a map"; break;
    case BodyType::kStream: kind = "a stream"; break;
    case BodyType::kObject: kind = "an object"; break;
    default: return {};
  }
  return Error{std::string(kind) + " message holds no " + std::string(what)};
}

}  // namespace millrace
