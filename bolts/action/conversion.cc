#include "bolts/action/conversion.h"

#include <fmt/core.h>
#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include <unordered_map>

#include "formats/json/document.h"
#include "topology/base/text.h"
#include "topology/message/field.h"

namespace millrace {
namespace {

// A flat JSON object gives its members, and any other text the one entry `text`.
Result<Entries> entriesOf(const Message& text) {
  const bool mayBeObject = trim(withoutBom(text.body())).starts_with('{');
  const Result<const json::Document*> parsed = mayBeObject ? json::Document::of(text) : Error{};
  if (!parsed) return Entries{{Bytes::literal("text"), Value::string(text.body())}};
  const json::Document& document = **parsed;
  Entries entries;
  std::unordered_map<std::string_view, size_t> positions;
  for (const json::Node& member : document.root()->members()) {
    const std::string_view key = document.key(member);
    if (member.isContainer()) {
      return Error{fmt::format("\"{}\" is nested, and a map's entries can't be",
                               printable(excerpt(key, 60)))};
    }
    const auto [position, isNew] = positions.emplace(key, entries.size());
    if (isNew) entries.push_back({Bytes::copy(key)});
    entries[position->second].value =
        member.type == json::Type::kNull ? Value() : Value::string(document.text(member));
  }
  return entries;
}

// Java writes each UTF-16 unit as if it were a character, and NUL in two bytes.
void appendJavaUnit(std::string& out, uint32_t unit) {
  const auto add = [&](uint32_t byte) { out += static_cast<char>(byte); };
  if (unit > 0 && unit < 0x80) return add(unit);
  if (unit >= 0x800) add(0xE0 | unit >> 12);
  add(unit >= 0x800 ? 0x80 | (unit >> 6 & 0x3F) : 0xC0 | unit >> 6);
  add(0x80 | (unit & 0x3F));
}

// A java.lang.String as Java's ObjectOutputStream writes it.
std::string serializedString(std::string_view text) {
  std::string content;
  for (size_t at = 0; at < text.size();) {
    UChar32 point = 0;
    U8_NEXT(text.data(), at, text.size(), point);
    if (point > 0xFFFF) appendJavaUnit(content, U16_LEAD(point));
    appendJavaUnit(content, point > 0xFFFF ? U16_TRAIL(point) : point);
  }
  const bool isLong = content.size() > 0xFFFF;
  std::string stream{'\xAC', '\xED', 0, 5, isLong ? '\x7C' : '\x74'};
  for (int shift = isLong ? 56 : 8; shift >= 0; shift -= 8) {
    stream += static_cast<char>(content.size() >> shift);
  }
  return stream + content;
}

BodyType bodyTypeOf(MessageType type) {
  switch (type) {
    case MessageType::kText: return BodyType::kText;
    case MessageType::kBytes: return BodyType::kBytes;
    case MessageType::kMap: return BodyType::kMap;
    default: return BodyType::kObject;
  }
}

Result<> convertBody(Message& message, BodyType wanted) {
  const BodyType from = message.type();
  if (from == BodyType::kObject && wanted != BodyType::kBytes) {
    return Error{"a Java object is never opened"};
  }
  if (from == BodyType::kMap) {
    if (wanted == BodyType::kObject) return Error{"a map message has no such form"};
    if (const Result<Entries> entries = message.map(); !entries) return entries.error();
  }
  std::string scratch;
  const std::string_view text = bodyText(message, scratch);
  const Bytes body = text.data() == message.body().data() ? message.body() : Bytes::copy(text);
  if (wanted != BodyType::kBytes && from != BodyType::kText && !isUtf8(body)) {
    return Error{"the bytes are not UTF-8 text"};
  }
  if (wanted == BodyType::kMap) {
    const Result<Entries> entries = entriesOf(Message(body));
    if (!entries) return entries.error();
    Message map;
    map.setMap(*entries);
    replaceBody(message, map.body(), wanted);
  } else if (wanted == BodyType::kObject) {
    replaceBody(message, Bytes::adopt(serializedString(body)), wanted);
  } else {
    replaceBody(message, body, wanted);
  }
  return {};
}

}  // namespace

Choices<MessageType> choices(MessageType /*tag*/) {
  return {{"jms_text", MessageType::kText},
          {"jms_bytes", MessageType::kBytes},
          {"jms_map", MessageType::kMap},
          {"jms_object", MessageType::kObject}};
}

Result<> convert(Message& message, MessageType wanted) {
  if (message.type() == bodyTypeOf(wanted)) return {};
  const Result<> done = convertBody(message, bodyTypeOf(wanted));
  if (done) return {};
  return Error{fmt::format("cannot convert to {}: {}", ValueType<MessageType>::show(wanted),
                           done.error().message)};
}

void replaceBody(Message& message, Bytes body, BodyType type) {
  message.setBody(std::move(body), type);
  if (message.headers().contentType.isSet() || message.headers().contentEncoding.isSet()) {
    message.editHeaders().contentType = message.editHeaders().contentEncoding = {};
  }
}

}  // namespace millrace
