#include "topology/message/value.h"

#include <unicode/utf8.h>

#include <array>
#include <charconv>
#include <cmath>

#include "topology/base/text.h"
#include "topology/message/amqp_values.h"

namespace millrace {
namespace {

template <class... Arguments>
void appendNumber(std::string& out, Arguments... arguments) {
  std::array<char, 40> digits;
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), arguments...).ptr);
}

template <class Real>
void appendReal(std::string& out, Real number) {
  if (!std::isfinite(number)) {
    out += std::isnan(number) ? "NaN" : number < 0 ? "-Infinity" : "Infinity";
    return;
  }
  const bool plain = number == 0 || (std::abs(number) >= 1e-3 && std::abs(number) < 1e7);
  std::string text;
  appendNumber(text, number, plain ? std::chars_format::fixed : std::chars_format::scientific);
  const size_t exponent = text.find('e');
  out.append(text, 0, exponent);
  if (text.find('.') == std::string::npos) out += ".0";
  if (plain) return;
  out += 'E';
  appendNumber(out, *parseNumber<int>(std::string_view(text).substr(exponent + 1)));
}

void appendCharacter(std::string& out, int64_t point) {
  constexpr int64_t kReplacement = 0xfffd;
  if (point < 0 || point > 0x10ffff || U_IS_SURROGATE(point)) point = kReplacement;
  std::array<char, U8_MAX_LENGTH> bytes{};
  size_t size = 0;
  U8_APPEND_UNSAFE(bytes, size, point);
  out.append(bytes.data(), size);
}

void appendItem(std::string& out, const amqp::Item& item, int depthLeft);

// As Java prints a List or a Map.
void appendCollection(std::string& out, const amqp::Item& collection, int depthLeft) {
  const bool isMap = collection.isMap();
  out += isMap ? '{' : '[';
  amqp::Reader reader(collection.content);
  amqp::Item item;
  for (size_t index = 0; reader.next(item); ++index) {
    if (index > 0) out += isMap && index % 2 == 1 ? "=" : ", ";
    appendItem(out, item, depthLeft - 1);
  }
  out += isMap ? '}' : ']';
}

void appendItem(std::string& out, const amqp::Item& item, int depthLeft) {
  if (depthLeft == 0) return;
  const Value value = amqp::readValue(item, {});
  if (value.kind() != Value::Kind::kOther) {
    std::string scratch;
    out += item.isNull() ? "null" : value.text(scratch);
  } else if (item.isText()) {
    out += item.content;
  } else if (item.isUlong()) {
    appendNumber(out, item.bits());
  } else if (const auto number = item.integer()) {
    appendNumber(out, *number);
  } else if (item.code == amqp::kUuid) {
    amqp::appendUuid(out, item.content);
  } else if (item.isList() || item.isMap()) {
    appendCollection(out, item, depthLeft);
  } else {
    amqp::appendHex(out, item.encoded, true);
  }
}

}  // namespace

std::string_view Value::format(std::string& scratch) const {
  scratch.clear();
  switch (kind_) {
    case Kind::kNull: return "";
    case Kind::kString: return bytes_;
    case Kind::kBoolean: return asInteger() != 0 ? "true" : "false";
    case Kind::kByte:
    case Kind::kShort:
    case Kind::kInt:
    case Kind::kLong: appendNumber(scratch, asInteger()); break;
    case Kind::kFloat: appendReal(scratch, static_cast<float>(asReal())); break;
    case Kind::kDouble: appendReal(scratch, asReal()); break;
    case Kind::kChar: appendCharacter(scratch, asInteger()); break;
    case Kind::kBinary: amqp::appendHex(scratch, bytes_, true); break;
    case Kind::kOther:
      appendItem(scratch, amqp::Reader(bytes_).nextOrNull(), amqp::kDeepestNesting);
      break;
  }
  return scratch;
}

bool Value::operator==(const Value& other) const {
  if (kind_ != other.kind_) return false;
  if (kind_ != Kind::kFloat && kind_ != Kind::kDouble) {
    return asInteger() == other.asInteger() && bytes_ == other.bytes_;
  }
  if (std::isnan(asReal())) return std::isnan(other.asReal());
  if (kind_ == Kind::kDouble) return asReal() == other.asReal();
  return static_cast<float>(asReal()) == static_cast<float>(other.asReal());
}

void setEntry(Entries& entries, const Bytes& name, Value value) {
  for (Entry& entry : entries) {
    if (entry.name == name) {
      entry.value = std::move(value);
      return;
    }
  }
  entries.push_back({name, std::move(value)});
}

}  // namespace millrace
