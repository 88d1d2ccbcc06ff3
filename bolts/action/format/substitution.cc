#include "bolts/action/format/substitution.h"

#include <fmt/core.h>

#include <charconv>

#include "bolts/action/format/computation.h"
#include "bolts/action/format/replacement.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

struct Parts {
  std::string_view pattern;
  std::string_view replacement;
  std::string_view flags;
};

// The replacement runs to the last delimiter, so it may hold others unescaped, as in `s///=4/e`.
Result<Parts> split(std::string_view written) {
  const Error wrong{"expected s/regex/replacement/flags, or a computation such as s//+=1/e"};
  if (written.size() < 2 || written[0] != 's') return wrong;
  const char delimiter = written[1];
  size_t middle = 2;
  while (middle < written.size() && written[middle] != delimiter) {
    middle += written[middle] == '\\' ? 2 : 1;
  }
  const size_t last = written.rfind(delimiter);
  if (last <= middle) return wrong;
  return Parts{written.substr(2, middle - 2), written.substr(middle + 1, last - middle - 1),
               written.substr(last + 1)};
}

// As in QBroker, `\n` in a replacement is the letter, but for these changes of line ending.
constexpr std::pair<std::string_view, std::string_view> kLineEndings[] = {
    {R"(s/\n/\r\n/g)", "\r\n"},
    {R"(s/\r\n/\n/g)", "\n"},
    {R"(s/\r/\r\n/g)", "\r\n"},
    {R"(s/\n/\r/g)", "\r"},
    {R"(s/\r/\n/g)", "\n"}};

std::optional<std::string> spelledCharacters(std::string_view written, std::string_view with) {
  for (const auto& [form, ending] : kLineEndings) {
    if (written == form) return std::string(ending);
  }
  uint8_t code = 0;
  if (with.size() != 4 || !equalsIgnoreAsciiCase(with.substr(0, 2), "\\x") ||
      std::from_chars(with.data() + 2, with.data() + 4, code, 16).ptr != with.data() + 4) {
    return std::nullopt;
  }
  std::string scratch;
  return std::string(Value::integer(code, Value::Kind::kChar).text(scratch));
}

Result<TextEdit> regexEdit(std::string_view written, const Parts& parts) {
  if (parts.pattern.empty()) return Error{"the regex is empty; a computation ends in /e"};
  if (parts.flags.find_first_not_of("gmisxo") != std::string_view::npos) {
    return Error{fmt::format("unknown flags \"{}\"; expected g, m, i, s or x", parts.flags)};
  }
  const auto has = [&](char flag) { return parts.flags.find(flag) != std::string_view::npos; };
  std::string pattern;
  for (const char flag : {'i', 's', 'x'}) {
    if (has(flag)) pattern += fmt::format("(?{})", flag);
  }
  Result<Regex> regex = Regex::parse(pattern += parts.pattern);
  if (!regex) return regex.error();
  Replacement with;
  if (const auto characters = spelledCharacters(written, parts.replacement)) {
    with.addLiteral(*characters, MarkedText::Source::kDefinition);
  } else {
    with.addSyntax(parts.replacement, MarkedText::Source::kDefinition);
  }
  if (std::min(with.lastGroup(), regex->groupCount()) > RegexMatches::kMostGroups) {
    return Error{"only groups 1 to 31 can be used; write the others as (?:...)"};
  }
  return TextEdit([regex = *std::move(regex), with, all = has('g'), byLine = has('m')](
                      const MarkedText& text, MarkedText& out) -> Result<> {
    std::string_view rest = text.view();
    do {
      const std::string_view part = rest.substr(0, byLine ? rest.find('\n') : rest.size());
      if (Result<> done = with.replace(regex, all, text, part, out); !done) return done;
      const std::string_view newline = rest.substr(part.size(), 1);
      out.appendPart(text, newline);
      rest.remove_prefix(part.size() + newline.size());
    } while (!rest.empty());
    return {};
  });
}

Result<TextEdit> readEdit(std::string_view written) {
  const Result<Parts> parts = split(written);
  if (!parts) return parts.error();
  return parts->flags == "e" ? readComputation(parts->replacement) : regexEdit(written, *parts);
}

}  // namespace

Result<Substitution> Substitution::parse(std::string_view written) {
  Substitution substitution;
  substitution.written_ = written = trim(written);
  if (written.empty()) return substitution;
  Result<TextEdit> edit = readEdit(written);
  if (!edit) return Error{fmt::format("bad substitution {}: {}", written, edit.error().message)};
  substitution.edit_ = *std::move(edit);
  return substitution;
}

Result<> Substitution::apply(const MarkedText& text, MarkedText& out) const {
  out.clear();
  const Result<> done = edit_(text, out);
  return done ? done : Error{written_ + ": " + done.error().message};
}

}  // namespace millrace
