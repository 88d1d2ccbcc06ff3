#include <span>

#include "formats/expression/node.h"
#include "topology/base/text.h"

namespace millrace::expression {
namespace {

struct Infix {
  int precedence;
  std::string_view spelling;
  Operation operation;
};

constexpr int kTightest = 4;
constexpr Infix kInfixes[] = {
    {0, "||", Operation::kOr},      {1, "&&", Operation::kAnd},   {2, "==", Operation::kEqual},
    {2, "!=", Operation::kUnequal}, {2, "=~", Operation::kMatch}, {2, "!~", Operation::kMismatch},
    {2, "<=", Operation::kAtMost},  {2, "<", Operation::kLess},   {2, ">=", Operation::kAtLeast},
    {2, ">", Operation::kGreater},  {3, "+", Operation::kAdd},    {3, "-", Operation::kSubtract},
    {4, "*", Operation::kMultiply}, {4, "/", Operation::kDivide}, {4, "%", Operation::kRemainder}};

class Parser {
 public:
  Parser(Cursor& cursor, bool withReferences) : cursor_(cursor), withReferences_(withReferences) {}

  bool usesMembers = false;
  bool usesMessage = false;

  Node choice() {
    const Cursor::Level level(cursor_);
    Node condition = chain(0);
    if (!cursor_.take("?")) return condition;
    Node node{.operation = Operation::kChoose};
    node.operands.push_back(std::move(condition));
    node.operands.push_back(choice());
    cursor_.expect(":");
    node.operands.push_back(choice());
    return node;
  }

 private:
  const Infix* takeInfix(int precedence) {
    cursor_.skipSpace();
    for (const Infix& infix : kInfixes) {
      if (infix.precedence == precedence && cursor_.take(infix.spelling)) return &infix;
    }
    return nullptr;
  }

  Node chain(int precedence) {
    if (precedence > kTightest) return operand();
    Node first = chain(precedence + 1);
    const Infix* infix = takeInfix(precedence);
    if (!infix) return first;
    Node node{.operation = Operation::kChain};
    node.operands.push_back(std::move(first));
    for (; infix; infix = takeInfix(precedence)) {
      Node& right = node.operands.emplace_back(chain(precedence + 1));
      right.joinedBy = infix->operation;
      if (right.joinedBy == Operation::kMatch || right.joinedBy == Operation::kMismatch) {
        compilePattern(right);
      }
    }
    return node;
  }

  static void compilePattern(Node& pattern) {
    const auto* text = std::get_if<std::string>(&pattern.constant);
    if (pattern.operation != Operation::kConstant || !text) return;
    Result<Regex> regex = Regex::parse(*text);
    if (!regex) throw Error{regex.error()};
    pattern.regex = std::make_unique<Regex>(*std::move(regex));
  }

  Node operand() {
    cursor_.skipSpace();
    if (cursor_.take("(")) {
      Node inner = choice();
      cursor_.expect(")");
      return inner;
    }
    if (cursor_.take("'")) return text();
    if (std::optional<Node> node = reference()) return *std::move(node);
    const size_t start = cursor_.position();
    const bool negative = cursor_.take("-");
    const bool hasSign = negative || cursor_.take("+");
    if (!cursor_.takeAnyOf("0123456789.").empty()) return number(start);
    if (!hasSign) cursor_.fail("expected a number, 'text' or (");
    const Cursor::Level level(cursor_);
    if (!negative) return operand();
    Node node{.operation = Operation::kNegate};
    node.operands.push_back(operand());
    return node;
  }

  Node number(size_t start) {
    if (cursor_.take("e") || cursor_.take("E")) {
      if (!cursor_.take("-")) cursor_.take("+");
      cursor_.takeDigits();
    }
    std::optional<Operand> value = readNumber(cursor_.since(start));
    if (value) return {.constant = *std::move(value)};
    cursor_.moveTo(start);
    cursor_.fail("expected a number that fits in 64 bits");
  }

  std::optional<Node> reference() {
    if (!withReferences_) return std::nullopt;
    if (const std::string_view variable = cursor_.takeVariable(); !variable.empty()) {
      usesMessage = true;
      return Node{.operation = Operation::kField,
                  .field = Field(variable.substr(2, variable.size() - 4))};
    }
    if (!cursor_.take("#{")) return std::nullopt;
    usesMembers = true;
    Node node{.operation = Operation::kMember,
              .constant = std::string(cursor_.advance(cursor_.rest().find('}')))};
    cursor_.expect("}");
    return node;
  }

  // A backslash is kept, for a regex's sake, except before a quote.
  Node text() {
    Node node{.operation = Operation::kText};
    std::string fixed;
    while (!cursor_.take("'")) {
      if (cursor_.atEnd()) cursor_.fail("expected the closing '");
      if (std::optional<Node> piece = reference()) {
        node.operands.push_back({.constant = std::exchange(fixed, {})});
        node.operands.push_back(*std::move(piece));
      } else {
        fixed += cursor_.take("\\'") ? "'" : cursor_.take("\\\\") ? "\\\\" : cursor_.advance();
      }
    }
    Node last{.constant = std::move(fixed)};
    if (node.operands.empty()) return last;
    node.operands.push_back(std::move(last));
    return node;
  }

  Cursor& cursor_;
  bool withReferences_;
};

}  // namespace

std::optional<Operand> readNumber(std::string_view text) {
  if (text.find_first_not_of("0123456789+-.eE") != std::string_view::npos) return std::nullopt;
  if (text.find_first_of(".eE") == std::string_view::npos) return parseNumber<int64_t>(text);
  return parseNumber<double>(text);
}

Expression Expression::read(Cursor& cursor, bool withReferences) {
  Parser parser(cursor, withReferences);
  Expression expression;
  expression.root_ = std::make_shared<Node>(parser.choice());
  expression.usesMembers_ = parser.usesMembers;
  expression.usesMessage_ = parser.usesMessage;
  return expression;
}

}  // namespace millrace::expression
