#include "formats/json/json_path.h"

#include "formats/json/query.h"

namespace millrace {
namespace {

using json::Document;
using json::Node;
using json::Type;

using Nodes = std::vector<const Node*>;

// Valid until this thread's next call.
Result<const Nodes*> find(JsonQuery& query, const Document& document, uint32_t root,
                          const Message& variables) {
  static thread_local Nodes found;
  found.clear();
  if (!document.root()) return &found;
  if (const auto done = query.find(document, document.root()[root], variables, found); !done)
    return done.error();
  return &found;
}

// In QBroker's dialect an array stands for its elements, and null for nothing.
void addDialectItems(const Document& document, const Node& node, Selection& out) {
  if (node.type == Type::kNull) return;
  if (node.type != Type::kArray) return document.addItem(node, out);
  for (const Node& element : node.members()) {
    if (out.isTooLarge()) return;
    if (element.type == Type::kNull) {
      out.addCopy("");
    } else {
      document.addItem(element, out);
    }
  }
}

}  // namespace

Result<JsonPath> JsonPath::parse(std::string_view text) {
  return parseWith(kTypeName, text, [&](Cursor& cursor) {
    JsonPath path;
    path.text_ = text;
    path.query_ =
        isStandard(text) ? json::readStandardQuery(cursor) : json::readDialectQuery(cursor);
    path.plainKeys_ = path.query_->plainKeys();
    return path;
  });
}

Result<std::optional<std::string_view>> JsonPath::value(const Message& message,
                                                        const Message& variables,
                                                        std::string& scratch) const {
  using Text = std::optional<std::string_view>;
  uint32_t root = 0;
  const Document* document = ParsedPart::wholeOf<Document>(message, root);
  if (!document) {
    const auto parsed = Document::of(message);
    if (!parsed) return parsed.error();
    document = *parsed;
  }
  if (!document->root()) return Error{"malformed JSON at line 1, column 1: The body is empty."};
  const auto found = find(*query_, *document, root, variables);
  if (!found) return found.error();
  if ((*found)->empty()) return Text();
  const Node& node = *(*found)->front();
  if (node.type == Type::kNull) return Text("");
  if (node.spelling == Node::Spelling::kPlain) return Text(document->text(node));
  // A decoded string lies in the parse, which the message may drop before the caller is done.
  scratch = document->text(node);
  return Text(scratch);
}

std::string_view JsonPath::plainValue(const Message& item) const {
  uint32_t root = 0;
  const Document* document = ParsedPart::wholeOf<Document>(item, root);
  if (!document || plainKeys_.empty()) return {};
  const Node* node = document->root() + root;
  for (const std::string& key : plainKeys_) {
    node = document->member(*node, key);
    if (!node) return {};
  }
  const bool isPlain = node->type != Type::kNull && node->spelling == Node::Spelling::kPlain;
  return isPlain ? document->text(*node) : std::string_view();
}

Result<> JsonPath::select(const Message& document, const Message& variables, Selection& out) const {
  const auto parsed = Document::of(document);
  if (!parsed) return parsed.error();
  const auto found = find(*query_, **parsed, 0, variables);
  if (!found) return found.error();
  out.setParse(Ref<Document>(document.parsed<Document>()));
  const Document& source = **parsed;
  const bool standard = isStandard(text_);
  for (const Node* node : **found) {
    standard ? source.addItem(*node, out) : addDialectItems(source, *node, out);
    if (out.isTooLarge()) return out.checkSize();
  }
  return {};
}

}  // namespace millrace
