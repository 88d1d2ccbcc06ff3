#include "topology/definition/flux/properties.h"

#include <fmt/core.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <sstream>

#include "topology/base/text.h"
#include "topology/config/sources.h"

namespace millrace::flux {
namespace {

constexpr std::string_view kBlanks = " \t\f";

std::string_view withoutIndent(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kBlanks), text.size()));
}

Result<std::string> unescaped(std::string_view text) {
  icu::UnicodeString units;
  for (size_t slash = 0; (slash = text.find('\\')) != std::string_view::npos;) {
    units += icu::UnicodeString::fromUTF8(text.substr(0, slash));
    text.remove_prefix(slash + 1);
    constexpr std::string_view kLetters = "tnrf";
    if (text.starts_with('u')) {
      const std::string_view digits = text.substr(1, 4);
      uint16_t unit = 0;
      const char* end = std::from_chars(digits.begin(), digits.end(), unit, 16).ptr;
      if (end - digits.begin() != 4)
        return Error{"\\u needs four hex digits; write a backslash as \\\\"};
      units += static_cast<char16_t>(unit);
      text.remove_prefix(5);
    } else if (text.starts_with('\\')) {
      units += u'\\';
      text.remove_prefix(1);
    } else if (const size_t letter = kLetters.find(text.empty() ? ' ' : text[0]); letter < 4) {
      units += u"\t\n\r\f"[letter];
      text.remove_prefix(1);
    }
  }
  std::string plain;
  return (units += icu::UnicodeString::fromUTF8(text)).toUTF8String(plain);
}

Result<> presetLine(std::string_view line) {
  size_t end = 0;
  while (end < line.size() &&
         std::string_view("=: \t\f").find(line[end]) == std::string_view::npos) {
    end += line[end] == '\\' && end + 1 < line.size() ? 2 : 1;
  }
  std::string_view rest = withoutIndent(line.substr(end));
  if (rest.starts_with('=') || rest.starts_with(':')) rest = withoutIndent(rest.substr(1));
  const Result<std::string> name = unescaped(line.substr(0, end));
  const Result<std::string> value = unescaped(rest);
  if (!name || !value) return (name ? value : name).error();
  Sources::presetVariable(*name, *value);
  return {};
}

// The item of a value such as `["a", "b"]`.
std::optional<std::string> itemOf(const std::string& list, std::string_view index) {
  Problems ignored;
  const auto items = parseSettings({std::make_shared<SourceFile>(), list}, ignored);
  const std::optional<size_t> number = parseNumber<size_t>(index);
  if (!items || !items->isList() || !number || *number >= items->children.size())
    return std::nullopt;
  return items->children[*number].text;
}

std::optional<std::string> valueOf(const std::string& name) {
  if (name.starts_with("ENV-")) return Sources::variable(name.substr(4));
  const size_t bracket = name.find('[');
  if (bracket == std::string::npos || !name.ends_with(']')) return Sources::variable(name);
  const std::optional<std::string> list = Sources::variable(name.substr(0, bracket));
  return list ? itemOf(*list, name.substr(bracket + 1, name.size() - bracket - 2)) : std::nullopt;
}

bool isPropertyName(std::string_view name) {
  const auto fits = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_.-[]").find(letter) != std::string_view::npos;
  };
  return std::ranges::all_of(name, fits) && name.find_first_of(".-[") != std::string_view::npos;
}

// So that expandVariables leaves it as it is.
std::string literal(std::string value) {
  for (size_t at = 0; (at = value.find("${", at)) != std::string::npos; at += 3)
    value.insert(at, "$");
  return value;
}

}  // namespace

Result<> presetProperties(const Document& file) {
  if (!isUtf8(file.text) || file.text.find('\0') != std::string::npos) {
    return Error{file.file->path + " is not UTF-8; save it as that"};
  }
  std::istringstream lines(std::string(withoutBom(file.text)) + "\n\n");
  std::string joined;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (line.ends_with('\r')) line.pop_back();
    const std::string_view part = withoutIndent(line);
    if (joined.empty() && (part.empty() || part[0] == '#' || part[0] == '!')) continue;
    const bool goesOn = (part.size() - (part.find_last_not_of('\\') + 1)) % 2 == 1;
    joined += part.substr(0, part.size() - (goesOn ? 1 : 0));
    if (goesOn) continue;
    if (const Result<> read = presetLine(std::exchange(joined, {})); !read) {
      return Error{fmt::format("{}:{}: {}", file.file->path, number, read.error().message)};
    }
  }
  return {};
}

void fillProperties(Setting& setting, bool strict, Problems& problems) {
  for (Setting& child : setting.children) fillProperties(child, strict, problems);
  std::string filled;
  std::string_view text = setting.text;
  for (size_t start = 0; (start = text.find("${")) != std::string_view::npos;) {
    const size_t end = text.find_first_of("$}", start + 2);
    if (end == std::string_view::npos) break;
    const std::string name(text.substr(start + 2, end - start - 2));
    const bool counts =
        text[end] == '}' && (start == 0 || text[start - 1] != '$') && isPropertyName(name);
    const std::optional<std::string> value = counts ? valueOf(name) : std::nullopt;
    if (counts && !value && strict) {
      problems.error(
          setting.place,
          name.starts_with("ENV-")
              ? fmt::format("the environment variable {} is not set", name.substr(4))
              : fmt::format("the property {} has no value; give a file that has it with --filter",
                            name));
    }
    filled += text.substr(0, value ? start : start + 2);
    if (value) filled += literal(*value);
    text.remove_prefix(value ? end + 1 : start + 2);
  }
  setting.text = filled.append(text);
}

}  // namespace millrace::flux
