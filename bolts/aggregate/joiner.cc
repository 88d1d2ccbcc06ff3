#include "bolts/aggregate/joiner.h"

#include <algorithm>

#include "formats/json/document.h"
#include "formats/regex/regex.h"
#include "formats/xml/parser.h"
#include "topology/base/escape.h"
#include "topology/base/text.h"
#include "topology/message/field.h"

namespace millrace {
namespace {

void appendJsonItem(std::string& out, std::string_view text) {
  // The text outlives this message, which only carries it to the parser.
  const Message carrier(Bytes::literal(text));
  if (const auto document = json::Document::of(carrier); document && (*document)->root()) {
    out += trim(withoutBom(text));
    return;
  }
  appendJsonEscaped(out += '"', text);
  out += '"';
}

void appendXmlItem(std::string& out, std::string_view text) {
  std::string_view markup = trim(withoutBom(text));
  if (markup.starts_with("<?xml ") && markup.find("?>") != std::string_view::npos) {
    markup = trim(markup.substr(markup.find("?>") + 2));
  }
  if (markup.starts_with('<') &&
      xml::parseTree("<_>" + std::string(markup) + "</_>", xml::Encoding::kUtf8)) {
    out += markup;
    return;
  }
  appendXmlEscaped(out += "<item>", text);
  out += "</item>";
}

void copyWhatIsCommon(std::span<const Message* const> parts, Message& joined) {
  const Message& first = *parts.front();
  Entries& properties = joined.editProperties() = first.properties();
  Headers& headers = joined.editHeaders();
  headers.type = first.headers().type;
  headers.correlationId = first.headers().correlationId;
  for (const Message* part : parts.subspan(1)) {
    if (part->headers().type != headers.type) headers.type = {};
    if (part->headers().correlationId != headers.correlationId) headers.correlationId = {};
    // The items of one parent usually share theirs.
    if (&part->properties() == &first.properties()) continue;
    std::erase_if(properties, [&](const Entry& entry) {
      const Value* value = part->property(entry.name);
      return value == nullptr || *value != entry.value;
    });
  }
}

}  // namespace

Choices<JoinFormat> choices(JoinFormat /*tag*/) {
  return {{"lines", JoinFormat::kLines}, {"json", JoinFormat::kJson}, {"xml", JoinFormat::kXml}};
}

void Joiner::describe(Keys& keys) {
  keys.optional("format", format_, "One body a line, a JSON array, or an XML element around them.");
  keys.optional("root", root_, "The name of that XML element.");
}

void Joiner::check(const Given& given) {
  if (!Regex::parse(R"(^[\pL_][\pL\p{Nd}._-]*\z)")->search(root_)) {
    given.error("root", "give an XML name with no prefix, such as orders");
  }
}

Result<> Joiner::admit(const Message& part) const {
  if (part.type() == BodyType::kObject) return Error{"an object message holds no text to join"};
  if (format_ != JoinFormat::kLines && part.type() == BodyType::kBytes && !isUtf8(part.body())) {
    return Error{"its bytes are not UTF-8, so only format: lines can hold them"};
  }
  return {};
}

void Joiner::appendBody(std::string& out, const Message& part) const {
  std::string scratch;
  const std::string_view text = bodyText(part, scratch);
  switch (format_) {
    case JoinFormat::kJson: return appendJsonItem(out, text);
    case JoinFormat::kXml: return appendXmlItem(out, text);
    case JoinFormat::kLines: (out += text) += text.ends_with('\n') ? "" : "\n";
  }
}

Message Joiner::join(std::span<const Message* const> parts) const {
  const bool isJson = format_ == JoinFormat::kJson;
  const bool isXml = format_ == JoinFormat::kXml;
  std::string body = isXml ? "<" + root_ + ">" : isJson ? "[" : "";
  for (size_t i = 0; i < parts.size(); ++i) {
    if (isJson && i > 0) body += ',';
    appendBody(body, *parts[i]);
  }
  body += isXml ? "</" + root_ + ">" : isJson ? "]" : "";
  const bool hasBytes = std::ranges::any_of(
      parts, [](const Message* part) { return part->type() == BodyType::kBytes; });
  Message joined(Bytes::adopt(std::move(body)),
                 hasBytes && format_ == JoinFormat::kLines ? BodyType::kBytes : BodyType::kText);
  copyWhatIsCommon(parts, joined);
  return joined;
}

}  // namespace millrace
