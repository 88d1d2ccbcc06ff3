#include "formats/xml/simple_path.h"

#include <algorithm>
#include <bit>

#include "formats/xml/outline_writer.h"

namespace millrace::xml {
namespace {

constexpr size_t kMostSteps = 31;

}  // namespace

class SimplePath::Reader {
 public:
  Reader(std::span<const Token> tokens, const XmlOptions& options)
      : tokens_(tokens), options_(options) {}

  bool read(SimplePath& path) {
    while (at_ < tokens_.size()) {
      if (path.steps_.size() == kMostSteps) return false;
      if (take(Kind::kOperator, "//")) {
        path.descendantSteps_ |= 1U << path.steps_.size();
      } else if (!take(Kind::kOperator, "/") && at_ > 0) {
        return false;
      }
      Step& step = path.steps_.emplace_back();
      if (!nodeTest(step.test)) return false;
      if (step.test.kind != Outline::Kind::kElement) break;
      const size_t afterName = at_;
      while (take(Kind::kSymbol, "[")) {
        Predicate& added = step.predicates.emplace_back();
        if (!predicate(added)) return false;
        path.hasVariables_ |= added.written && !added.written->isConstant();
        if (added.test.kind != Outline::Kind::kAttribute && path.recordTokens_ == 0) {
          path.recordTokens_ = afterName;
        }
      }
    }
    if (path.recordTokens_ == 0) path.recordTokens_ = at_;
    return at_ == tokens_.size();
  }

 private:
  using Kind = Token::Kind;

  bool take(Kind kind, std::string_view spelled) {
    if (at_ == tokens_.size() || !tokens_[at_].is(kind, spelled)) return false;
    ++at_;
    return true;
  }

  bool nodeTest(NodeTest& test) {
    if (take(Kind::kFunction, "text")) {
      test.kind = Outline::Kind::kText;
      return take(Kind::kSymbol, "(") && take(Kind::kSymbol, ")");
    }
    const bool attribute = take(Kind::kSymbol, "@");
    if (at_ == tokens_.size()) return false;
    const Token& name = tokens_[at_++];
    test.kind = attribute ? Outline::Kind::kAttribute : Outline::Kind::kElement;
    if (name.text.source() != "*") test.localName = name.text.source();
    if (!name.prefix.empty()) test.uri = boundNamespace(options_, name.prefix);
    return name.kind == (attribute ? Kind::kAttributeName : Kind::kElementName) &&
           name.text.isConstant();
  }

  bool predicate(Predicate& predicate) {
    if (!nodeTest(predicate.test)) return false;
    if (take(Kind::kOperator, "=")) {
      if (tokens_[at_].kind != Kind::kLiteral) return false;
      predicate.written = tokens_[at_++].text;
      predicate.value = predicate.written->source();
    }
    return take(Kind::kSymbol, "]");
  }

  std::span<const Token> tokens_;
  const XmlOptions& options_;
  size_t at_ = 0;
};

std::optional<SimplePath> SimplePath::recognise(std::span<const Token> tokens,
                                                const XmlOptions& options) {
  SimplePath path;
  if (!Reader(tokens, options).read(path)) return std::nullopt;
  return path;
}

inline bool SimplePath::NodeTest::accepts(const Outline& outline, const Outline::Node& node) const {
  if (node.kind != kind) return false;
  if (!localName.empty() && outline.localName(node) != localName) return false;
  if (uri.empty()) return localName.empty() || node.prefixSize == 0;
  // The default namespace is not an attribute's.
  if (node.prefixSize == 0 && kind == Outline::Kind::kAttribute) return false;
  return outline.namespaceOf(outline.prefix(node), node.scope) == uri;
}

bool SimplePath::holds(const Predicate& predicate, const Outline& outline, uint32_t element) {
  const Outline::Node* nodes = outline.nodes().data();
  for (uint32_t at = element + 1; at < nodes[element].next; at = nodes[at].next) {
    if (predicate.test.accepts(outline, nodes[at]) &&
        (!predicate.written || stringValue(outline, at, scratch_) == predicate.value)) {
      return true;
    }
  }
  return false;
}

void SimplePath::search(const Outline& outline, uint32_t first, uint32_t end, uint32_t active) {
  const Outline::Node* nodes = outline.nodes().data();
  const uint32_t finished = 1U << steps_.size();
  for (uint32_t at = first; at < end && found_.size() < most_; at = nodes[at].next) {
    uint32_t below = active & descendantSteps_;
    for (uint32_t left = active; left != 0; left &= left - 1) {
      const int index = std::countr_zero(left);
      const Step& step = steps_[index];
      if (step.test.accepts(outline, nodes[at]) &&
          std::ranges::all_of(step.predicates,
                              [&](const Predicate& each) { return holds(each, outline, at); })) {
        below |= 2U << index;
      }
    }
    if ((below & finished) != 0) found_.push_back(at);
    below &= ~finished;
    if (below != 0 && at + 1 < nodes[at].next) search(outline, at + 1, nodes[at].next, below);
  }
}

const std::vector<uint32_t>& SimplePath::find(const Outline& outline, uint32_t root,
                                              const Message& variables, size_t most) {
  for (size_t i = 0; hasVariables_ && i < steps_.size(); ++i) {
    for (Predicate& predicate : steps_[i].predicates) {
      predicate.value.clear();
      if (predicate.written) predicate.written->append(predicate.value, variables);
    }
  }
  found_.clear();
  most_ = most;
  search(outline, root, outline.nodes()[root].next, 1);
  return found_;
}

}  // namespace millrace::xml
