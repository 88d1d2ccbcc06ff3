#include "bolts/action/format/data_type.h"

#include <fmt/core.h>
#include <unicode/utf8.h>

#include <cmath>
#include <limits>

#include "topology/base/text.h"

namespace millrace {
namespace {

using Kind = Value::Kind;

Error expected(std::string_view what, std::string_view text) {
  return {fmt::format("expected {}, got \"{}\"", what, printable(excerpt(text, 40)))};
}

template <class Whole>
Result<Value> readWhole(std::string_view text, Kind kind) {
  if (const auto number = parseNumber<Whole>(trim(text))) return Value::integer(*number, kind);
  if (!parseNumber<double>(trim(text)) || text.find('.') != std::string_view::npos) {
    return expected("a whole number", text);
  }
  using Limits = std::numeric_limits<Whole>;
  return expected(fmt::format("a whole number from {} to {}", Limits::min(), Limits::max()), text);
}

template <class Real>
Result<Value> readReal(std::string_view text, Kind kind) {
  const auto number = parseNumber<Real>(trim(text));
  if (!number || !std::isfinite(*number)) return expected("a number", text);
  return Value::real(*number, kind);
}

Result<Value> readCharacter(std::string_view text) {
  UChar32 point = -1;
  size_t at = 0;
  if (!text.empty()) U8_NEXT(text.data(), at, text.size(), point);
  if (point < 0) return expected("a character", text);
  return Value::integer(point, Kind::kChar);
}

}  // namespace

Choices<Kind> choices(Kind /*tag*/) {
  return {{"string", Kind::kString}, {"int", Kind::kInt},         {"long", Kind::kLong},
          {"short", Kind::kShort},   {"byte", Kind::kByte},       {"double", Kind::kDouble},
          {"float", Kind::kFloat},   {"boolean", Kind::kBoolean}, {"char", Kind::kChar},
          {"byte[]", Kind::kBinary}};
}

Result<Value> readAs(std::string_view text, Kind kind) {
  switch (kind) {
    case Kind::kBoolean: return Value::boolean(equalsIgnoreAsciiCase(text, "true"));
    case Kind::kByte: return readWhole<int8_t>(text, kind);
    case Kind::kShort: return readWhole<int16_t>(text, kind);
    case Kind::kInt: return readWhole<int32_t>(text, kind);
    case Kind::kLong: return readWhole<int64_t>(text, kind);
    case Kind::kFloat: return readReal<float>(text, kind);
    case Kind::kDouble: return readReal<double>(text, kind);
    case Kind::kChar: return readCharacter(text);
    case Kind::kBinary: return Value::binary(Bytes::copy(text));
    default: break;
  }
  if (!isUtf8(text)) return expected("UTF-8 text", text);
  return Value::string(text);
}

}  // namespace millrace
