#pragma once

#include <optional>

#include "topology/message/field.h"

namespace millrace {

// The part of a message that a path is aimed at: `body`, a property, or `mq_header`, which is made
// from the headers unless the message has it as a property.
class DocumentField {
 public:
  static constexpr std::string_view kTypeName = "name";
  static Result<DocumentField> parse(std::string_view name);

  bool isBody() const { return !field_; }
  std::string_view name() const { return field_ ? field_->name().view() : "body"; }

  // A new message that has the part as its body. Not for `body`, which needs none.
  Result<Message> extract(const Message& message) const;

 private:
  std::optional<Field> field_;
};

}  // namespace millrace
