#include "topology/message/json_line.h"

#include <openssl/evp.h>

#include <charconv>
#include <cmath>

#include "topology/base/escape.h"
#include "topology/base/text.h"
#include "topology/message/header_list.h"
#include "topology/message/json_line_types.h"

// The writing half; json_line_reader.cc has the other.
namespace millrace {
namespace {

void appendString(std::string& out, std::string_view text) {
  out += '"';
  appendJsonEscaped(out, text);
  out += '"';
}

void appendKey(std::string& out, std::string_view name) {
  if (out.back() != '{') out += ',';
  appendString(out, name);
  out += ':';
}

void appendEntries(std::string& out, const Entries& entries) {
  out += '{';
  for (const Entry& entry : entries) {
    appendKey(out, entry.name);
    appendJsonValue(out, entry.value);
  }
  out += '}';
}

void appendHeaders(std::string& out, const Headers& headers) {
  out += R"(,"headers":{)";
  forEachHeader(
      headers,
      [&](std::string_view name, std::string_view text) {
        appendKey(out, name);
        appendString(out, text);
      },
      [&](std::string_view name, int64_t number) {
        appendKey(out, name);
        char digits[24];
        out.append(digits, std::to_chars(digits, std::end(digits), number).ptr);
      });
  out += '}';
}

void appendBase64(std::string& out, std::string_view data) {
  // A multiple of three, so that only the last piece is padded.
  constexpr size_t kPiece = 3 << 20;
  for (size_t at = 0; at < data.size(); at += kPiece) {
    const std::string_view piece = data.substr(at, kPiece);
    const size_t start = out.size();
    out.resize(start + (piece.size() + 2) / 3 * 4);
    EVP_EncodeBlock(reinterpret_cast<uint8_t*>(&out[start]),
                    reinterpret_cast<const uint8_t*>(piece.data()), static_cast<int>(piece.size()));
  }
}

// False if the body has no form in JSON but base64.
bool appendReadableBody(std::string& out, const Message& message) {
  if (message.type() == BodyType::kMap) {
    const Result<Entries> entries = message.map();
    if (entries) appendEntries(out += R"(,"body":)", *entries);
    return static_cast<bool>(entries);
  }
  if (message.type() == BodyType::kStream) {
    const Result<std::vector<Value>> values = message.stream();
    if (!values) return false;
    out += R"(,"body":[)";
    for (const Value& value : *values) {
      if (&value != values->data()) out += ',';
      appendJsonValue(out, value);
    }
    out += ']';
    return true;
  }
  if (message.type() != BodyType::kText && !isUtf8(message.body())) return false;
  appendString(out += R"(,"body":)", message.body());
  return true;
}

}  // namespace

void appendJsonValue(std::string& out, const Value& value) {
  std::string scratch;
  switch (value.kind()) {
    case Value::Kind::kNull: out += "null"; return;
    case Value::Kind::kFloat:
    case Value::Kind::kDouble:
      if (!std::isfinite(value.asReal())) break;
      [[fallthrough]];
    case Value::Kind::kBoolean:
    case Value::Kind::kByte:
    case Value::Kind::kShort:
    case Value::Kind::kInt:
    case Value::Kind::kLong: out += value.text(scratch); return;
    default: break;
  }
  appendString(out, value.text(scratch));
}

void appendJsonLine(std::string& out, const Message& message, std::span<const ExtraKey> extra) {
  out += '{';
  for (const ExtraKey& key : extra) {
    appendKey(out, key.name);
    appendString(out, key.text);
  }
  out += extra.empty() ? R"("type":")" : R"(,"type":")";
  out += kJsonLineTypes.at(static_cast<size_t>(message.type()));
  out += '"';
  appendHeaders(out, message.headers());
  appendEntries(out += R"(,"properties":)", message.properties());
  if (message.type() != BodyType::kNone && !appendReadableBody(out, message)) {
    appendBase64(out += R"(,"body_base64":")", message.body());
    out += '"';
  }
  if (message.headers().failure.isSet()) {
    appendString(out += R"(,"error":)", message.headers().failure);
  }
  out += "}\n";
}

}  // namespace millrace
