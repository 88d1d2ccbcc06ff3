#include "formats/xml/xpath.h"

#include "formats/cursor.h"
#include "formats/document_body.h"
#include "formats/recycled.h"
#include "formats/xml/outline_writer.h"
#include "formats/xml/record_stream.h"
#include "formats/xml/simple_path.h"
#include "formats/xml/tree_writer.h"

namespace millrace {

using namespace xml;

namespace {

Encoding encodingOf(const Message& message) {
  return message.type() == BodyType::kText ? Encoding::kUtf8 : Encoding::kAsDeclared;
}

// Null if the body is for libxml2 to read, or has been read by it.
const Outline* outlineOf(const Message& message) {
  if (const Outline* known = message.parsed<Outline>()) return known;
  if (message.parsed<Tree>() || !checkHoldsText(message, "XML")) return nullptr;
  Ref<Outline> outline = recycled<Outline>(message.body().size());
  if (!outline->scan(message.body(), encodingOf(message))) return nullptr;
  const Outline* scanned = outline.get();
  message.setParsed(std::move(outline));
  return scanned;
}

Result<const Tree*> treeOf(const Message& message) {
  if (const Tree* known = message.parsed<Tree>()) return known;
  if (const auto holds = checkHoldsText(message, "XML"); !holds) return holds.error();
  const Result<Ref<Tree>> tree = parseTree(message.body(), encodingOf(message));
  if (!tree) return tree.error();
  message.setParsed(*tree);
  return tree->get();
}

}  // namespace

struct XPath::Compiled {
  std::string text;
  XmlOptions options;
  std::vector<Token> tokens;
  TreeQuery query;
  std::optional<SimplePath> simple;
  bool givesNodes = true;

  Result<XPathResult> evaluate(const Message& document, const Message& variables) {
    const Result<const Tree*> tree = treeOf(document);
    if (!tree) return tree.error();
    if (const auto bound = query.bind(tokens, variables); !bound) return bound.error();
    return query.evaluate((*tree)->document, (*tree)->findings);
  }
};

Result<XPath> XPath::compile(std::string_view text, const XmlOptions& options) {
  auto tokens = tokenise(text, options);
  if (!tokens) return tokens.error();
  auto query = TreeQuery::compile(*tokens, options);
  if (!query) return wrongText(kTypeName, text, query.error().message);
  auto simple = SimplePath::recognise(*tokens, options);
  XPath path;
  path.compiled_ = std::make_shared<Compiled>(Compiled{
      std::string(text), options, *std::move(tokens), *std::move(query), std::move(simple)});
  // An expression's type does not depend on the document.
  const Message trial(Bytes::literal("<trial/>"));
  const auto result = path.compiled_->evaluate(trial, trial);
  if (!result) return wrongText(kTypeName, text, result.error().message);
  path.compiled_->givesNodes = (*result)->type == XPATH_NODESET;
  return path;
}

const std::string& XPath::text() const {
  return compiled_->text;
}

bool XPath::givesNodes() const {
  return compiled_->givesNodes;
}

bool XPath::canStream() const {
  return compiled_->simple && !compiled_->simple->hasPositions();
}

Result<std::optional<std::string_view>> XPath::value(const Message& document,
                                                     const Message& variables,
                                                     std::string& scratch) const {
  using Text = std::optional<std::string_view>;
  if (std::optional<SimplePath>& simple = compiled_->simple) {
    uint32_t root = 0;
    // An item has its attributes in order of name, which its source may not.
    const Outline* outline =
        simple->seesAttributeOrder() ? nullptr : ParsedPart::wholeOf<Outline>(document, root);
    if (!outline) outline = outlineOf(document);
    if (outline) {
      const auto& found = simple->find(*outline, root, variables, 1);
      return found.empty() ? Text() : stringValue(*outline, found[0], scratch);
    }
  }
  const auto result = compiled_->evaluate(document, variables);
  if (!result) return result.error();
  if (givesNodes() && nodesOf(*result).empty()) return Text();
  scratch = stringOf(*result);
  return Text(scratch);
}

std::string_view XPath::plainValue(const Message& item) const {
  uint32_t root = 0;
  const Outline* outline = ParsedPart::wholeOf<Outline>(item, root);
  const std::optional<SimplePath>& simple = compiled_->simple;
  return outline && simple ? simple->plainValue(*outline, root) : std::string_view();
}

Result<> XPath::select(const Message& document, const Message& variables, Selection& out) const {
  if (const Outline* outline = compiled_->simple ? outlineOf(document) : nullptr) {
    out.setParse(Ref<Outline>(document.parsed<Outline>()));
    for (const uint32_t node : compiled_->simple->find(*outline, 0, variables, SIZE_MAX)) {
      addItem(*outline, node, out);
      if (outline->nodes()[node].kind == Outline::Kind::kElement) out.placeLast(node);
      if (out.isTooLarge()) return out.checkSize();
    }
    return {};
  }
  if (!givesNodes()) return Error{"the XPath \"" + text() + "\" gives a value, not nodes"};
  const auto result = compiled_->evaluate(document, variables);
  if (!result) return result.error();
  for (const xmlNode* node : nodesOf(*result)) {
    appendItem(out.buffer(), *node);
    out.addWritten();
    if (out.isTooLarge()) return out.checkSize();
  }
  return {};
}

Result<std::unique_ptr<PieceSelector>> XPath::stream(const Message& variables,
                                                     size_t mostRecordBytes) const {
  const auto queryOf = [&](size_t tokenCount) -> Result<TreeQuery> {
    const auto tokens = std::span(compiled_->tokens).first(tokenCount);
    auto query = TreeQuery::compile(tokens, compiled_->options);
    if (!query) return query;
    if (const auto bound = query->bind(tokens, variables); !bound) return bound.error();
    return query;
  };
  auto items = queryOf(compiled_->tokens.size());
  if (!items) return items.error();
  std::optional<TreeQuery> records;
  if (const size_t count = compiled_->simple->recordTokens(); count < compiled_->tokens.size()) {
    records = *queryOf(count);
  }
  return std::unique_ptr<PieceSelector>(
      std::make_unique<RecordStream>(*std::move(items), std::move(records), mostRecordBytes));
}

}  // namespace millrace
