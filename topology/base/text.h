#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace millrace {

std::string_view trim(std::string_view text);
std::string_view withoutBom(std::string_view text);
bool equalsIgnoreAsciiCase(std::string_view left, std::string_view right);
bool isAscii(std::string_view text);
bool isUtf8(std::string_view text);

// Whether two of Millrace's own keys or choices are the same, whatever their case, `_`, `-` and
// `.`.
bool sameKey(std::string_view left, std::string_view right);

// The candidate that `typed` is probably a slip for.
std::optional<std::string> nearest(std::string_view typed, std::span<const std::string> candidates);

// `did you mean "x"?` if there is a near candidate, else `expected one of: a, b`.
std::string suggestion(std::string_view typed, std::span<const std::string> candidates);

// Escapes control characters and invalid UTF-8, which could otherwise drive a terminal.
std::string printable(std::string_view text);

// At most `limit` bytes of `text`, cut between characters, with "..." where something was cut.
std::string excerpt(std::string_view text, size_t limit);

// The number that the whole of `text` spells, with an optional leading `+`.
template <class Number>
std::optional<Number> parseNumber(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace millrace
