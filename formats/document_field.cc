#include "formats/document_field.h"

#include <fmt/core.h>

#include "formats/mq_header.h"

namespace millrace {

Result<DocumentField> DocumentField::parse(std::string_view name) {
  if (name.empty()) return Error{"expected body, mq_header or the name of a property"};
  DocumentField document;
  if (name != "body") document.field_.emplace(name);
  return document;
}

Result<Message> DocumentField::extract(const Message& message) const {
  std::string scratch;
  if (const auto text = field_->text(message, scratch)) return Message(Bytes::copy(*text));
  if (name() == "mq_header") return mqHeaderOf(message);
  return Error{fmt::format("the message has no \"{}\" to read the document from", name())};
}

}  // namespace millrace
