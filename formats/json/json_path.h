#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/selection.h"
#include "topology/message/message.h"

namespace millrace {

class JsonQuery;

// A JSONPath: RFC 9535 if it begins with `$`, else QBroker's dialect (`store.book[0]`).
// `##name##` stands for a value of the message, and is never syntax. The parse of a body is kept
// with its message. One JsonPath serves one thread.
class JsonPath {
 public:
  static constexpr std::string_view kTypeName = "JSONPath";

  static Result<JsonPath> parse(std::string_view text);
  static bool isStandard(std::string_view text) { return text.starts_with('$'); }

  const std::string& text() const { return text_; }

  // The first value that the path leads to, which may point into the body or `scratch`: a string
  // bare, null as empty text, anything else as the body spells it. Nothing if there is none.
  // An error says where the body is malformed.
  Result<std::optional<std::string_view>> value(const Message& message,
                                                std::string& scratch) const {
    return value(message, message, scratch);
  }
  Result<std::optional<std::string_view>> value(const Message& message, const Message& variables,
                                                std::string& scratch) const;

  // The same for an item that has its source's parse, if the path is only keys and the value stands
  // in the text as it is. Otherwise `data()` is null.
  std::string_view plainValue(const Message& item) const;

  // Adds each item: a string bare, anything else as the body spells it.
  Result<> select(const Message& document, const Message& variables, Selection& out) const;

 private:
  std::string text_;
  std::shared_ptr<JsonQuery> query_;
  std::vector<std::string> plainKeys_;
};

}  // namespace millrace
