#pragma once

#include <optional>
#include <vector>

#include "bolts/action/format/body_template.h"
#include "bolts/action/format/substitution.h"

namespace millrace {

// One entry of FormatterArgument: it sets a header, a property or the body.
class FormatOperation {
 public:
  void describe(Keys& keys);
  void check(const Given& given);
  // For a body, unless the operation has an `Escape` of its own.
  void escapeBodyAs(Escape escape);

  const std::string& fieldName() const { return fieldName_; }
  // After an error the message is unchanged.
  Result<> apply(Message& message) const;

 private:
  // A template, and the substitutions that edit what it gives.
  struct Piece {
    // With none, it starts as the field's own value.
    std::optional<Template> text;
    std::vector<Substitution> edits;
  };
  class Run;

  std::string fieldName_;
  std::vector<std::string> templates_;
  std::vector<Substitution> substitutions_;
  Value::Kind dataType_ = Value::Kind::kString;
  std::string mapKey_;
  std::optional<Escape> givenEscape_;

  Field field_;
  bool setsBody_ = false;
  // Its templates are UTF-8.
  bool spellsText_ = false;
  Escape escape_ = Escape::kNone;
  std::vector<Piece> pieces_;
  // What it always gives, if that is known at load.
  Bytes constant_;
};

}  // namespace millrace
