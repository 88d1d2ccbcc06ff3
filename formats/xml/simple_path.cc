#include "formats/xml/simple_path.h"

#include <libxml/xpath.h>

#include <algorithm>
#include <bit>

#include "formats/xml/outline_writer.h"
#include "topology/base/same_name.h"
#include "topology/base/text.h"

namespace millrace::xml {
namespace {

constexpr size_t kMostSteps = 31;

double numberOf(std::string_view text) {
  return xmlXPathCastStringToNumber(chars(std::string(text)));
}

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
      step.position = position();
      path.hasPositions_ |= step.position > 0;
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

  // Reads `[3]`, if that comes next.
  uint32_t position() {
    if (at_ + 3 > tokens_.size() || !tokens_[at_].isSymbol("[") ||
        !tokens_[at_ + 2].isSymbol("]") || tokens_[at_ + 1].kind != Kind::kNumber) {
      return 0;
    }
    const uint32_t number = parseNumber<uint32_t>(tokens_[at_ + 1].text.source()).value_or(0);
    if (number > 0) at_ += 3;
    return number;
  }

  bool predicate(Predicate& predicate) {
    predicate.testsSelf = take(Kind::kSymbol, ".");
    if (!predicate.testsSelf && !nodeTest(predicate.test)) return false;
    return take(Kind::kSymbol, "]") || (comparison(predicate) && take(Kind::kSymbol, "]"));
  }

  bool comparison(Predicate& predicate) {
    using enum Predicate::Order;
    constexpr std::pair<std::string_view, int> kSigns[] = {
        {"=", kEqual},   {"!=", kLess | kGreater | kUnordered},
        {"<", kLess},    {"<=", kLess | kEqual},
        {">", kGreater}, {">=", kGreater | kEqual}};
    const auto* sign = std::ranges::find_if(
        kSigns, [&](const auto& each) { return take(Kind::kOperator, each.first); });
    if (sign == std::end(kSigns)) return false;
    const Token& constant = tokens_[at_++];
    predicate.orders = sign->second;
    predicate.written = constant.text;
    predicate.value = constant.text.source();
    if (constant.kind == Kind::kNumber) predicate.number = numberOf(predicate.value);
    return predicate.number ||
           (constant.kind == Kind::kLiteral && sign->first.find_first_of("<>") != 0);
  }

  std::span<const Token> tokens_;
  const XmlOptions& options_;
  size_t at_ = 0;
};

std::optional<SimplePath> SimplePath::recognise(std::span<const Token> tokens,
                                                const XmlOptions& options) {
  SimplePath path;
  if (!Reader(tokens, options).read(path)) return std::nullopt;
  path.isPlain_ =
      path.descendantSteps_ == 0 && !path.seesAttributeOrder() && !path.hasPositions_ &&
      std::ranges::all_of(path.steps_, [](const Step& step) { return step.predicates.empty(); });
  return path;
}

[[gnu::always_inline]] inline bool SimplePath::NodeTest::accepts(const Outline& outline,
                                                                 const Outline::Node& node) const {
  if (node.kind != kind) return false;
  if (!localName.empty() && !sameName(outline.localName(node), localName)) return false;
  return uri.empty() ? node.prefixSize == 0 || localName.empty() : isInNamespace(outline, node);
}

bool SimplePath::NodeTest::isInNamespace(const Outline& outline, const Outline::Node& node) const {
  // The default namespace is not an attribute's.
  if (node.prefixSize == 0 && kind == Outline::Kind::kAttribute) return false;
  return outline.namespaceOf(outline.prefix(node), node.scope) == uri;
}

bool SimplePath::Predicate::isSatisfiedBy(std::string_view text) const {
  if (!number) return (orders & (text == value ? kEqual : kUnordered)) != 0;
  const double own = numberOf(text);
  const Order order = own < *number    ? kLess
                      : own > *number  ? kGreater
                      : own == *number ? kEqual
                                       : kUnordered;
  return (orders & order) != 0;
}

bool SimplePath::holds(const Predicate& predicate, const Outline& outline, uint32_t element) {
  const auto satisfies = [&](uint32_t node) {
    return !predicate.written || predicate.isSatisfiedBy(stringValue(outline, node, scratch_));
  };
  if (predicate.testsSelf) return satisfies(element);
  const Outline::Node* nodes = outline.nodes().data();
  for (uint32_t at = element + 1; at < nodes[element].next; at = nodes[at].next) {
    if (predicate.test.accepts(outline, nodes[at]) && satisfies(at)) return true;
  }
  return false;
}

void SimplePath::search(const Outline& outline, uint32_t first, uint32_t end, uint32_t active) {
  const Outline::Node* nodes = outline.nodes().data();
  const uint32_t finished = 1U << steps_.size();
  uint32_t siblings[kMostSteps];
  if (hasPositions_) std::fill_n(siblings, steps_.size(), 0);
  const Outline::Kind wanted = steps_.back().test.kind;
  for (uint32_t at = first; at < end && found_.size() < most_; at = nodes[at].next) {
    if (nodes[at].kind != Outline::Kind::kElement && nodes[at].kind != wanted) continue;
    uint32_t below = active & descendantSteps_;
    for (uint32_t left = active; left != 0; left &= left - 1) {
      const int index = std::countr_zero(left);
      const Step& step = steps_[index];
      if (step.test.accepts(outline, nodes[at]) &&
          (step.position == 0 || ++siblings[index] == step.position) &&
          (step.predicates.empty() ||
           std::ranges::all_of(step.predicates,
                               [&](const Predicate& each) { return holds(each, outline, at); }))) {
        below |= 2U << index;
      }
    }
    if ((below & finished) != 0) found_.push_back(at);
    below &= ~finished;
    if (below != 0 && at + 1 < nodes[at].next) search(outline, at + 1, nodes[at].next, below);
  }
}

std::string_view SimplePath::plainValue(const Outline& outline, uint32_t root) const {
  if (!isPlain_) return {};
  const Outline::Node* nodes = outline.nodes().data();
  uint32_t at = root;
  uint32_t end = nodes[root].next;
  for (const Step& step : steps_) {
    while (at < end && !step.test.accepts(outline, nodes[at])) at = nodes[at].next;
    if (at >= end) return {};
    end = nodes[at++].next;
  }
  const bool isElement = nodes[at - 1].kind == Outline::Kind::kElement;
  if (isElement && (at + 1 != end || nodes[at].kind != Outline::Kind::kText)) return {};
  return nodes[end - 1].plain ? outline.spelling(nodes[end - 1]) : std::string_view();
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
