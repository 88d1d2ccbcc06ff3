#pragma once

#include <vector>

#include "formats/expression/expression.h"
#include "formats/regex/regex.h"

namespace millrace::expression {

enum class Operation : uint8_t {
  kConstant,
  kMember,
  kField,
  // Quoted text with references in it: its operands are the pieces.
  kText,
  // Operands combined from left to right, each by its own `joinedBy`.
  kChain,
  kChoose,
  kNegate,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kRemainder,
  kEqual,
  kUnequal,
  kLess,
  kAtMost,
  kGreater,
  kAtLeast,
  kMatch,
  kMismatch,
  kAnd,
  kOr
};

struct Node {
  Operation operation = Operation::kConstant;
  Operation joinedBy = Operation::kConstant;
  // For kMember, the key.
  Operand constant;
  Field field;
  std::vector<Node> operands;
  // For the right side of `=~`: the pattern that it last gave.
  std::unique_ptr<Regex> regex;
};

// A whole number unless it has a point or an exponent; nothing if it is no number.
std::optional<Operand> readNumber(std::string_view text);

}  // namespace millrace::expression
