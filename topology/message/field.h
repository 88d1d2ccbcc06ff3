#pragma once

#include <optional>
#include <string>

#include "topology/message/message.h"

namespace millrace {

// What `bodyText` makes of a map or a stream.
std::string_view encodedBodyText(const Message& message, std::string& scratch);

// The body as text: bytes as they are, a map as one escaped `<key>value</key>` line an entry.
inline std::string_view bodyText(const Message& message, std::string& scratch) {
  if (message.type() == BodyType::kMap || message.type() == BodyType::kStream) [[unlikely]] {
    return encodedBodyText(message, scratch);
  }
  return message.body().isSet() ? message.body().view() : "";
}

// One named value of a message: a JMS header, else a property, else for `body` the body.
// The name is looked up once, here, and not for each message.
class Field {
 public:
  Field() = default;
  explicit Field(std::string_view name);

  const Bytes& name() const { return name_; }
  bool isHeader() const { return header_ != nullptr; }
  // Whether it stands for this message's body, and not for a property.
  bool isBodyOf(const Message& message) const {
    return isBody_ && (!message.mayHaveBodyProperty() || property(message) == nullptr);
  }

  // The value as text, which may point into `scratch`; nothing if it is unset.
  std::optional<std::string_view> text(const Message& message, std::string& scratch) const {
    const std::string_view found = textOrNull(message, scratch);
    return found.data() != nullptr ? std::optional(found) : std::nullopt;
  }
  // The same with a null `data()` for nothing, which stays in registers as an optional does not.
  [[gnu::always_inline]] std::string_view textOrNull(const Message& message,
                                                     std::string& scratch) const {
    if (header_) return headerText(message, scratch);
    if (isBodyOf(message)) return bodyText(message, scratch);
    const Value* value = property(message);
    return value != nullptr ? neverNull(value->text(scratch)) : std::string_view();
  }

  // Why no value can ever be set here, if that is so.
  Result<> checkSettable() const;
  // Sets the header, reading `value` as that header's type, or else the property.
  Result<> set(Message& message, Value value) const;

  struct Header;

 private:
  static std::string_view neverNull(std::string_view text) {
    return text.data() != nullptr ? text : "";
  }
  const Value* property(const Message& message) const {
    const Value* value = message.property(name_);
    return value != nullptr && value->kind() != Value::Kind::kNull ? value : nullptr;
  }
  std::string_view headerText(const Message& message, std::string& scratch) const;

  Bytes name_;
  const Header* header_ = nullptr;
  bool isBody_ = false;
};

}  // namespace millrace
