#pragma once

#include <stdexcept>

#include "topology/message/message.h"

// What the targets share.
namespace millrace::fuzz {

inline void promise(bool kept, const char* what) {
  if (!kept) throw std::logic_error(what);
}

// An expression on the first line, and a message with the rest as its body.
inline std::pair<std::string_view, Message> expressionAndMessage(std::string_view input) {
  const size_t end = std::min(input.find('\n'), input.size());
  Message message(Bytes::copy(input.substr(std::min(end + 1, input.size()))), BodyType::kBytes);
  message.setProperty(Bytes::literal("k"), Value::string("a'\"]b"));
  return {input.substr(0, end), message};
}

}  // namespace millrace::fuzz
