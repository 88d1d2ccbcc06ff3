#include "formats/template.h"

#include "formats/regex/regex.h"
#include "topology/base/escape.h"

namespace millrace {

void appendEscaped(std::string& out, std::string_view text, Escape escape) {
  switch (escape) {
    case Escape::kNone: out += text; return;
    case Escape::kXml: return appendXmlEscaped(out, text);
    case Escape::kJson: return appendJsonEscaped(out, text);
    case Escape::kUrl: return appendUrlEscaped(out, text);
    case Escape::kRegex: return appendRegexQuoted(out, text);
  }
}

Template::Template(std::string_view text) : source_(text) {
  size_t fixedFrom = 0;
  for (size_t open = text.find("##"); open != std::string_view::npos;) {
    const size_t close = text.find('#', open + 2);
    if (close == std::string_view::npos) break;
    if (close == open + 2 || !text.substr(close).starts_with("##")) {
      open = text.find("##", open + 1);
      continue;
    }
    variables_.push_back({std::string(text.substr(fixedFrom, open - fixedFrom)),
                          Field(text.substr(open + 2, close - open - 2))});
    fixedFrom = close + 2;
    open = text.find("##", fixedFrom);
  }
  ending_ = text.substr(fixedFrom);
}

void Template::append(std::string& out, const Message& message, Escape escape) const {
  std::string scratch;
  appendWith(out, [&](const Field& field) {
    if (const auto value = field.text(message, scratch)) appendEscaped(out, *value, escape);
  });
}

std::string Template::fill(const Message& message, Escape escape) const {
  std::string filled;
  append(filled, message, escape);
  return filled;
}

}  // namespace millrace
