// QBroker's JSONPath: `store.book[0].title`, `b[#{price} > 10]`.

#include <fmt/core.h>

#include "formats/expression/expression.h"
#include "formats/json/query.h"
#include "formats/template.h"
#include "topology/base/text.h"

namespace millrace::json {
namespace {

using expression::Expression;
using expression::Operand;

class ElementScope final : public expression::Scope {
 public:
  ElementScope(const Document& document, const Node& element, const Message& message)
      : document_(document), element_(element), message_(message) {}

  std::optional<std::string_view> member(std::string_view key) const override {
    const Node* found = document_.member(element_, key);
    if (!found || found->type == Type::kNull) return std::nullopt;
    return document_.text(*found);
  }
  const Message& message() const override { return message_; }

 private:
  const Document& document_;
  const Node& element_;
  const Message& message_;
};

struct Step {
  std::string written;
  // A step is a key, or what is between brackets.
  Template key;
  std::optional<Expression> bracketed;
  // The value of `bracketed`, if it is constant.
  std::optional<int64_t> index;
};

Error stepError(const Step& step, std::string_view problem) {
  return Error{fmt::format("the JSONPath step \"{}\" {}", step.written, problem)};
}

Result<int64_t> indexOf(const Step& step, const expression::Scope* scope) {
  if (step.index) return *step.index;
  const Result<Operand> value = step.bracketed->evaluate(scope);
  if (!value) return stepError(step, "failed: " + value.error().message);
  if (const auto* index = std::get_if<int64_t>(&*value)) return *index;
  return stepError(step, "is neither a whole number nor a condition on #{key}");
}

class DialectQuery final : public JsonQuery {
 public:
  explicit DialectQuery(Cursor& cursor) {
    if (cursor.atEnd()) cursor.fail("expected a key, or . for the whole document");
    for (cursor.takeAnyOf("."); !cursor.atEnd(); cursor.takeAnyOf(".")) {
      const size_t start = cursor.position();
      Step& step = steps_.emplace_back();
      if (cursor.take("[")) {
        readBracketed(cursor, step);
      } else {
        while (!cursor.atEnd() && cursor.peek() != '.' && cursor.peek() != '[') {
          if (cursor.takeVariable().empty()) cursor.advance();
        }
        step.key = Template(cursor.since(start));
      }
      step.written = cursor.since(start);
      if (!step.bracketed || step.bracketed->usesMembers() || step.bracketed->usesMessage())
        continue;
      const Result<int64_t> index = indexOf(step, nullptr);
      if (!index) throw Error{index.error()};
      step.index = *index;
    }
  }

  Result<> find(const Document& document, const Node& root, const Message& variables,
                std::vector<const Node*>& found) override {
    const Node* node = &root;
    if (!node->isContainer()) return Error{"the JSON is neither an object nor an array"};
    for (const Step& step : steps_) {
      if (!node->isContainer()) return {};
      const Result<const Node*> next = follow(step, document, *node, variables);
      if (!next) return next.error();
      node = *next;
      if (!node) return {};
    }
    found.push_back(node);
    return {};
  }

  std::vector<std::string> plainKeys() const override {
    std::vector<std::string> keys;
    for (const Step& step : steps_) {
      if (step.bracketed || !step.key.isConstant()) return {};
      keys.push_back(step.written);
    }
    return keys;
  }

 private:
  static void readBracketed(Cursor& cursor, Step& step) {
    try {
      step.bracketed = Expression::read(cursor, true);
      cursor.expect("]");
    } catch (Error& error) {
      error.message += "; for wildcards, slices and quoted keys, begin the path with $";
      throw;
    }
  }

  Result<const Node*> follow(const Step& step, const Document& document, const Node& node,
                             const Message& variables) {
    if (!step.bracketed) {
      if (node.type == Type::kArray) return stepError(step, "is a key, but meets an array");
      if (step.key.isConstant()) return document.member(node, step.written);
      return document.member(node, step.key.fill(variables));
    }
    if (node.type == Type::kObject) return stepError(step, "is an index, but meets an object");
    if (!step.bracketed->usesMembers()) {
      const ElementScope scope(document, node, variables);
      const Result<int64_t> index = indexOf(step, &scope);
      if (!index) return index.error();
      return node.element(*index);
    }
    for (const Node& element : node.members()) {
      if (element.type != Type::kObject) continue;
      const ElementScope scope(document, element, variables);
      const Result<Operand> value = step.bracketed->evaluate(&scope);
      if (!value) return stepError(step, "failed: " + value.error().message);
      const auto* holds = std::get_if<bool>(&*value);
      if (!holds) return stepError(step, "is not a condition");
      if (*holds) return &element;
    }
    return static_cast<const Node*>(nullptr);
  }

  std::vector<Step> steps_;
};

}  // namespace

std::unique_ptr<JsonQuery> readDialectQuery(Cursor& cursor) {
  return std::make_unique<DialectQuery>(cursor);
}

}  // namespace millrace::json
