#pragma once

#include <optional>
#include <string>

#include "topology/message/message.h"

namespace millrace {

// One named value of a message: a JMS header, else a property, else for `body` the body.
// The name is looked up once, here, and not for each message.
class Field {
 public:
  Field() = default;
  explicit Field(std::string_view name);

  const Bytes& name() const { return name_; }
  bool isHeader() const { return header_ != nullptr; }

  // The value as text, which may point into `scratch`; nothing if it is unset.
  std::optional<std::string_view> text(const Message& message, std::string& scratch) const;

  // Why no value can ever be set here, if that is so.
  Result<> checkSettable() const;
  // Sets the header, reading `value` as that header's type, or else the property.
  Result<> set(Message& message, Value value) const;

  struct Header;

 private:
  Bytes name_;
  const Header* header_ = nullptr;
};

// The body as text: bytes as they are, a map as one escaped `<key>value</key>` line an entry.
std::string_view bodyText(const Message& message, std::string& scratch);

}  // namespace millrace
