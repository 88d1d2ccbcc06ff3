#include "bolts/action/format/body_template.h"

#include "topology/base/text.h"

namespace millrace {

Choices<Escape> choices(Escape /*tag*/) {
  return {{"xml", Escape::kXml}, {"json", Escape::kJson}, {"none", Escape::kNone}};
}

Escape formatOf(std::string_view text) {
  text = trim(text);
  if (text.starts_with('<')) return Escape::kXml;
  // A bracket alone is as likely to start a log line, such as `[##site##] down`.
  const bool isArray = text.starts_with('[') && trim(text.substr(1)).find_first_of("{\"") == 0;
  return text.starts_with('{') || isArray ? Escape::kJson : Escape::kNone;
}

std::string fillBody(const Template& body, const Message& message, std::optional<Escape> escape) {
  const Escape chosen = escape.value_or(formatOf(body.source()));
  std::string filled;
  std::string scratch;
  body.appendWith(filled, [&](const Field& field) {
    appendEscaped(filled, field.text(message, scratch).value_or(""),
                  field.isBodyOf(message) ? Escape::kNone : chosen);
  });
  return filled;
}

}  // namespace millrace
