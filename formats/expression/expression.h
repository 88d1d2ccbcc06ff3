#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "formats/cursor.h"
#include "topology/message/field.h"

// QBroker's expression language: `+ - * / %`, comparisons, `=~` and `!~`, `&&`, `||`, `c ? a : b`,
// whole and real numbers, and 'text'.
namespace millrace::expression {

// The result of a reference to something that is not there. No comparison with it holds.
struct Missing {};
using Operand = std::variant<Missing, bool, int64_t, double, std::string>;

// What `#{key}` and `##name##` stand for. Their values are operands or text, and never syntax.
class Scope {
 public:
  virtual ~Scope() = default;
  virtual std::optional<std::string_view> member(std::string_view key) const = 0;
  virtual const Message& message() const = 0;
};

struct Node;

class Expression {
 public:
  // Reads as far as the expression goes, or fails through the cursor. Unless `withReferences`,
  // `#` is an ordinary character.
  static Expression read(Cursor& cursor, bool withReferences);

  bool usesMembers() const { return usesMembers_; }
  bool usesMessage() const { return usesMessage_; }

  // `scope` may be null if the expression uses neither members nor the message.
  Result<Operand> evaluate(const Scope* scope) const;

 private:
  std::shared_ptr<Node> root_;
  bool usesMembers_ = false;
  bool usesMessage_ = false;
};

}  // namespace millrace::expression
