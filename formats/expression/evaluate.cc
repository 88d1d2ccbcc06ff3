#include "formats/expression/evaluate.h"

#include <cmath>

#include "formats/expression/node.h"
#include "topology/base/text.h"

// A mistake unwinds the evaluation as an Error, which `Expression::evaluate` catches.
namespace millrace::expression {
namespace {

bool isMissing(const Operand& operand) {
  return std::holds_alternative<Missing>(operand);
}

std::string textOf(const Operand& operand) {
  std::string scratch;
  if (const auto* text = std::get_if<std::string>(&operand)) return *text;
  if (const auto* truth = std::get_if<bool>(&operand)) return *truth ? "1" : "0";
  if (const auto* whole = std::get_if<int64_t>(&operand)) return std::to_string(*whole);
  if (isMissing(operand)) return {};
  return std::string(Value::real(std::get<double>(operand)).text(scratch));
}

// Wide enough for every 64-bit integer.
long double numberOf(const Operand& operand) {
  if (const auto* truth = std::get_if<bool>(&operand)) return *truth ? 1 : 0;
  if (const auto* whole = std::get_if<int64_t>(&operand)) return *whole;
  if (const auto* real = std::get_if<double>(&operand)) return *real;
  throw Error{"expected a number, got '" + printable(excerpt(textOf(operand), 40)) + "'"};
}

bool isTrue(const Operand& operand) {
  return !isMissing(operand) && numberOf(operand) != 0;
}

int64_t calculateWhole(Operation operation, int64_t left, int64_t right) {
  int64_t result = 0;
  bool overflow = false;
  if (operation == Operation::kAdd) {
    overflow = __builtin_add_overflow(left, right, &result);
  } else if (operation == Operation::kSubtract) {
    overflow = __builtin_sub_overflow(left, right, &result);
  } else if (operation == Operation::kMultiply ||
             (operation == Operation::kDivide && right == -1)) {
    overflow = __builtin_mul_overflow(left, right, &result);
  } else if (right == 0) {
    throw Error{"division by zero"};
  } else if (right != -1) {
    result = operation == Operation::kDivide ? left / right : left % right;
  }
  if (overflow) throw Error{"the result does not fit in 64 bits"};
  return result;
}

Operand calculate(Operation operation, const Operand& left, const Operand& right) {
  if (isMissing(left) || isMissing(right)) return Missing();
  const long double first = numberOf(left);
  const long double second = numberOf(right);
  if (!std::holds_alternative<double>(left) && !std::holds_alternative<double>(right)) {
    return calculateWhole(operation, static_cast<int64_t>(first), static_cast<int64_t>(second));
  }
  const auto a = static_cast<double>(first);
  const auto b = static_cast<double>(second);
  switch (operation) {
    case Operation::kAdd: return a + b;
    case Operation::kSubtract: return a - b;
    case Operation::kMultiply: return a * b;
    case Operation::kDivide: return a / b;
    default: return std::fmod(a, b);
  }
}

bool compare(Operation operation, const Operand& left, const Operand& right) {
  if (isMissing(left) || isMissing(right)) return false;
  const auto* leftText = std::get_if<std::string>(&left);
  const auto* rightText = std::get_if<std::string>(&right);
  const std::partial_ordering order =
      leftText && rightText ? *leftText <=> *rightText : numberOf(left) <=> numberOf(right);
  switch (operation) {
    case Operation::kEqual: return std::is_eq(order);
    case Operation::kUnequal: return std::is_neq(order);
    case Operation::kLess: return std::is_lt(order);
    case Operation::kAtMost: return std::is_lteq(order);
    case Operation::kGreater: return std::is_gt(order);
    default: return std::is_gteq(order);
  }
}

class Evaluator {
 public:
  explicit Evaluator(const Scope* scope) : scope_(scope) {}

  Operand value(Node& node) {
    switch (node.operation) {
      case Operation::kConstant: return node.constant;
      case Operation::kText: return text(node, false);
      case Operation::kChain: return chain(node);
      case Operation::kChoose: return value(node.operands[isTrue(value(node.operands[0])) ? 1 : 2]);
      case Operation::kNegate:
        return calculate(Operation::kMultiply, value(node.operands[0]), int64_t{-1});
      default: break;
    }
    const std::optional<std::string_view> found = lookUp(node);
    if (!found) return Missing();
    if (std::optional<Operand> number = readNumber(trim(*found))) return *std::move(number);
    return std::string(*found);
  }

 private:
  std::optional<std::string_view> lookUp(const Node& reference) {
    if (reference.operation == Operation::kField) {
      return reference.field.text(scope_->message(), scratch_);
    }
    return scope_->member(std::get<std::string>(reference.constant));
  }

  // In a pattern, what a reference gives is matched as it stands.
  std::string text(Node& node, bool asPattern) {
    std::string joined;
    if (node.operation == Operation::kText) {
      for (Node& piece : node.operands) joined += text(piece, asPattern);
    } else if (node.operation != Operation::kMember && node.operation != Operation::kField) {
      joined = textOf(value(node));
    } else if (asPattern) {
      appendRegexQuoted(joined, lookUp(node).value_or(""));
    } else {
      joined = lookUp(node).value_or("");
    }
    return joined;
  }

  bool matches(const Operand& subject, Node& pattern) {
    const std::string source = text(pattern, true);
    if (!pattern.regex || pattern.regex->pattern() != source) {
      Result<Regex> regex = Regex::parse(source);
      if (!regex) throw Error{regex.error()};
      pattern.regex = std::make_unique<Regex>(*std::move(regex));
    }
    return pattern.regex->matchesWhole(textOf(subject));
  }

  Operand combine(const Operand& left, Node& right) {
    const Operation operation = right.joinedBy;
    switch (operation) {
      case Operation::kAnd: return isTrue(left) && isTrue(value(right));
      case Operation::kOr: return isTrue(left) || isTrue(value(right));
      case Operation::kMatch: return !isMissing(left) && matches(left, right);
      case Operation::kMismatch: return !isMissing(left) && !matches(left, right);
      default: break;
    }
    if (operation >= Operation::kEqual) return compare(operation, left, value(right));
    return calculate(operation, left, value(right));
  }

  Operand chain(Node& node) {
    Operand result = value(node.operands[0]);
    for (size_t i = 1; i < node.operands.size(); ++i) result = combine(result, node.operands[i]);
    return result;
  }

  const Scope* scope_;
  std::string scratch_;
};

}  // namespace

Result<Operand> Expression::evaluate(const Scope* scope) const {
  try {
    return Evaluator(scope).value(*root_);
  } catch (const Error& error) {
    return error;
  }
}

}  // namespace millrace::expression

namespace millrace {

Result<std::string> evaluateExpression(std::string_view text,
                                       std::span<const std::string_view> values) {
  struct Numbered final : expression::Scope {
    std::optional<std::string_view> member(std::string_view key) const override {
      const size_t index = parseNumber<size_t>(key).value_or(SIZE_MAX);
      return index < all.size() ? std::optional(all[index]) : std::nullopt;
    }
    const Message& message() const override { return none; }
    std::span<const std::string_view> all;
    Message none;
  } scope;
  scope.all = values;
  return parseWith("expression", text, [&](Cursor& cursor) {
    const auto parsed = expression::Expression::read(cursor, !values.empty());
    if (!cursor.atEnd()) cursor.fail("expected an operator");
    const Result<expression::Operand> value = parsed.evaluate(&scope);
    if (!value) throw Error{value.error()};
    return expression::textOf(*value);
  });
}

}  // namespace millrace
