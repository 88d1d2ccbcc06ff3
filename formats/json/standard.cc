// Evaluates RFC 9535 queries. A mistake unwinds as an Error, which `find` catches.

#include <algorithm>

#include "formats/characters.h"
#include "formats/expression/node.h"
#include "formats/json/comparison.h"
#include "formats/json/query.h"
#include "formats/json/standard_syntax.h"
#include "topology/api/limits.h"
#include "topology/base/text.h"

namespace millrace::json {
namespace {

using Kind = Term::Kind;
using Nodes = std::vector<const Node*>;

class Evaluation {
 public:
  Evaluation(const Document& document, const Node& root, const Message& variables, uint64_t run)
      : document_(document), root_(root), variables_(variables), run_(run) {}

  // Appends what the segments lead to from `node`.
  [[gnu::always_inline]] void follow(std::span<Segment> segments, const Node& node, Nodes& found) {
    if (!segments.empty()) return takeSegment(segments, node, found);
    if (found.size() == mostNodes_) refuseAsTooMany();
    found.push_back(&node);
  }

 private:
  [[noreturn]] static void refuseAsTooMany() {
    throw Error{"the JSONPath selects more than twice " + wordingOf(LimitKey::kItems)};
  }

  void takeSegment(std::span<Segment> segments, const Node& node, Nodes& found) {
    const Node* const end = &node + (segments[0].descendant ? node.span : 1);
    for (const Node* visited = &node; visited != end; ++visited) {
      if (!visited->isContainer()) continue;
      for (Selector& selector : segments[0].selectors) {
        apply(selector, *visited, segments.subspan(1), found);
      }
    }
  }

  void apply(Selector& selector, const Node& parent, std::span<Segment> later, Nodes& found) {
    const Node* only = nullptr;
    switch (selector.kind) {
      case Selector::Kind::kName:
        only = selector.name.isConstant()
                   ? document_.member(parent, selector.name.source())
                   : document_.member(parent, selector.name.fill(variables_));
        break;
      case Selector::Kind::kIndex: only = parent.element(integer(*selector.start)); break;
      case Selector::Kind::kSlice: return slice(selector, parent, later, found);
      default:
        for (const Node& member : parent.members()) {
          if (selector.condition.empty() || holds(selector.condition[0], member)) {
            follow(later, member, found);
          }
        }
    }
    if (only) follow(later, *only, found);
  }

  int64_t integer(const Integer& written) const {
    if (!written.variable) return written.value;
    const std::string text = written.variable->fill(variables_);
    if (const auto value = parseNumber<int32_t>(trim(text))) return *value;
    throw Error{"the JSONPath needs a whole number for " + written.variable->source() + ", got \"" +
                printable(excerpt(text, 40)) + "\""};
  }

  void slice(const Selector& selector, const Node& array, std::span<Segment> later, Nodes& found) {
    const int64_t step = selector.step ? integer(*selector.step) : 1;
    if (array.type != Type::kArray || step == 0) return;
    Nodes elements;
    elements.reserve(array.memberCount);
    for (const Node& element : array.members()) elements.push_back(&element);
    const int64_t size = array.memberCount;
    const int64_t lowest = step > 0 ? 0 : -1;
    const int64_t highest = lowest + size;
    const auto bound = [&](const std::optional<Integer>& written, int64_t absent) {
      if (!written) return absent;
      const int64_t index = integer(*written);
      return std::clamp(index < 0 ? index + size : index, lowest, highest);
    };
    const int64_t end = bound(selector.end, step > 0 ? highest : lowest);
    for (int64_t at = bound(selector.start, step > 0 ? lowest : highest);
         step > 0 ? at < end : at > end; at += step) {
      follow(later, *elements[at], found);
    }
  }

  // True once in each run, for a term that is the same throughout.
  bool isStale(Term& term) const { return std::exchange(term.run, run_) != run_; }

  const Nodes& nodes(Term& query, const Node& current) {
    if (!query.path.fromRoot || isStale(query)) {
      query.nodes.clear();
      follow(query.path.segments, query.path.fromRoot ? root_ : current, query.nodes);
    }
    return query.nodes;
  }

  Comparable literal(Term& term, Escape escape) {
    if (term.text.isConstant()) return {true, term.type, term.text.source()};
    if (isStale(term)) {
      term.filled = term.text.fill(variables_, escape);
      if (term.kind == Kind::kVariable) term.type = typeSpelled(term.filled);
    }
    return {true, term.type, term.filled};
  }

  static Type typeSpelled(std::string_view text) {
    if (text == "null") return Type::kNull;
    if (text == "true" || text == "false") return Type::kBoolean;
    return expression::readNumber(text) ? Type::kNumber : Type::kString;
  }

  static Comparable length(const Comparable& value) {
    if (!value.exists || value.type < Type::kString) return {};
    if (value.type != Type::kString) return Comparable::count(value.node->memberCount);
    return Comparable::count(characterCount(value.text));
  }

  Comparable value(Term& term, const Node& current, Escape escape = Escape::kNone) {
    switch (term.kind) {
      case Kind::kLength: return length(value(term.operands[0], current));
      case Kind::kCount: return Comparable::count(nodes(term.operands[0], current).size());
      case Kind::kValue: return value(term.operands[0], current);
      case Kind::kQuery: break;
      default: return literal(term, escape);
    }
    const Nodes& found = nodes(term, current);
    return found.size() == 1 ? Comparable::of(document_, *found[0]) : Comparable();
  }

  bool holds(Term& term, const Node& current) {
    const auto operandHolds = [&](Term& operand) { return holds(operand, current); };
    switch (term.kind) {
      case Kind::kQuery: return !nodes(term, current).empty();
      case Kind::kNot: return !operandHolds(term.operands[0]);
      case Kind::kAnd: return std::ranges::all_of(term.operands, operandHolds);
      case Kind::kOr: return std::ranges::any_of(term.operands, operandHolds);
      default: break;
    }
    const bool isPattern = term.kind == Kind::kMatch || term.kind == Kind::kSearch;
    const Comparable left = value(term.operands[0], current);
    const Comparable right =
        value(term.operands[1], current, isPattern ? Escape::kRegex : Escape::kNone);
    if (isPattern) {
      return left.type == Type::kString && right.type == Type::kString &&
             term.pattern.matches(left.text, right.text, term.kind == Kind::kMatch);
    }
    return (term.kind != Kind::kEqual && isLess(left, right)) ||
           (term.kind != Kind::kLess && isEqual(document_, left, right));
  }

  const Document& document_;
  const Node& root_;
  const Message& variables_;
  uint64_t run_;
  // `$..*..*..*` multiplies them, and a filter may look at more than it selects.
  const size_t mostNodes_ = 2 * most(LimitKey::kItems);
};

class StandardQuery final : public JsonQuery {
 public:
  explicit StandardQuery(Path path) : path_(std::move(path)) {}

  Result<> find(const Document& document, const Node& root, const Message& variables,
                Nodes& found) override {
    try {
      Evaluation(document, root, variables, ++runs_).follow(path_.segments, root, found);
      return {};
    } catch (const Error& error) {
      return error;
    }
  }

  std::vector<std::string> plainKeys() const override {
    std::vector<std::string> keys;
    if (!path_.isSingular()) return keys;
    for (const Segment& segment : path_.segments) {
      const Selector& selector = segment.selectors.front();
      if (selector.kind != Selector::Kind::kName || !selector.name.isConstant()) return {};
      keys.push_back(selector.name.source());
    }
    return keys;
  }

 private:
  Path path_;
  uint64_t runs_ = 0;
};

}  // namespace

std::unique_ptr<JsonQuery> readStandardQuery(Cursor& cursor) {
  return std::make_unique<StandardQuery>(readPath(cursor));
}

}  // namespace millrace::json
