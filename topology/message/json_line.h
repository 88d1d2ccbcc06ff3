#pragma once

#include <optional>
#include <span>
#include <string>

#include "topology/message/message.h"

// A message as one line of JSON: what `try`, `send`, `receive` and the file components use.
namespace millrace {

Result<Message> parseJsonLine(std::string_view line);

// A top-level key beside the message's own, such as "stream".
struct ExtraKey {
  std::string_view name;
  std::string_view text;
};

// Appends the message and a newline. `Headers::failure`, when set, is written as "error".
void appendJsonLine(std::string& out, const Message& message, std::span<const ExtraKey> extra = {});

// A property's value as the line spells it.
void appendJsonValue(std::string& out, const Value& value);
// The value of a JSON number. Nothing if no JMS type holds it, when only text keeps its digits.
std::optional<Value> jsonNumber(std::string_view digits);

}  // namespace millrace
