#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/piece_selector.h"
#include "topology/message/message.h"

namespace millrace {

struct XmlOptions {
  // Prefixes that the expression may use, each with its namespace URI.
  std::vector<std::pair<std::string, std::string>> namespaces;
  // Whether a document that uses an undeclared prefix is refused.
  bool checkNamespaces = false;
};

// An XPath 1.0 expression. A name with no prefix matches elements with no prefix, whatever default
// namespace they are in. `##name##` stands for a value of the message, and is never syntax.
// A text body is UTF-8; a bytes body is in the encoding that it declares. The parse is kept with
// the message. One XPath serves one thread.
class XPath {
 public:
  static constexpr std::string_view kTypeName = "XPath";

  static Result<XPath> parse(std::string_view text) { return compile(text, {}); }
  static Result<XPath> compile(std::string_view text, const XmlOptions& options);

  const std::string& text() const;
  // False for `count(//a)`, which `select` refuses.
  bool givesNodes() const;

  // The string value of the first node, which may point into the body or `scratch`; nothing if
  // there is no node. An error says where the body is malformed.
  Result<std::optional<std::string_view>> value(const Message& message,
                                                std::string& scratch) const {
    return value(message, message, scratch);
  }
  Result<std::optional<std::string_view>> value(const Message& document, const Message& variables,
                                                std::string& scratch) const;

  // The same for an item that has its source's parse, if the path is only names and the value
  // stands in the text as it is. Otherwise `data()` is null.
  std::string_view plainValue(const Message& item) const;

  // Adds each node: an element as XML that stands alone, text or an attribute as its value.
  Result<> select(const Message& document, const Message& variables, Selection& out) const;

  // Whether the path is simple enough for `stream`.
  bool canStream() const;
  // Selects from a document that comes in pieces. No record may be longer than `mostRecordBytes`.
  Result<std::unique_ptr<PieceSelector>> stream(const Message& variables,
                                                size_t mostRecordBytes) const;

 private:
  struct Compiled;
  std::shared_ptr<Compiled> compiled_;
};

}  // namespace millrace
