#include "bolts/action/format/date_pattern.h"

#include <fmt/core.h>
#include <unicode/smpdtfmt.h>

#include <cctype>

#include "bolts/action/format/data_type.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

icu::UnicodeString toIcu(std::string_view text) {
  return icu::UnicodeString::fromUTF8({text.data(), static_cast<int32_t>(text.size())});
}

// ICU's patterns are Java's but for a few letters, which must not be read as something else.
Result<std::string> translate(std::string_view pattern) {
  std::string translated;
  bool quoted = false;
  while (!pattern.empty()) {
    const char letter = pattern[0];
    const size_t count = std::min(pattern.find_first_not_of(letter), pattern.size());
    pattern.remove_prefix(count);
    if (letter == '\'' && count % 2 == 1) quoted = !quoted;
    const bool isField = !quoted && std::isalpha(static_cast<uint8_t>(letter)) != 0;
    const auto isAnyOf = [&](std::string_view letters) {
      return isField && letters.find(letter) != std::string_view::npos;
    };
    if (isAnyOf("S") && count != 3) return Error{"write milliseconds as SSS"};
    if (isField && !isAnyOf("GyYMLwWDdFEaHkKhmsSzZX")) {
      return Error{
          fmt::format("\"{0}\" is not a supported date field; write '{0}' for the letter", letter)};
    }
    // Repeating these further picks other forms in ICU, and none in Java.
    translated.append(std::min(count, isAnyOf("GaZ") ? 1 : isAnyOf("MLE") ? 4 : count), letter);
  }
  if (quoted) return Error{"a quote is not closed"};
  return translated;
}

}  // namespace

struct DatePattern::Engine {
  Engine(const std::string& pattern, UErrorCode& status)
      : format(toIcu(pattern), icu::Locale::getUS(), status) {}
  icu::SimpleDateFormat format;
};

Result<DatePattern> DatePattern::parse(std::string_view pattern) {
  const Result<std::string> translated = translate(pattern);
  if (!translated) return translated.error();
  UErrorCode status = U_ZERO_ERROR;
  DatePattern parsed;
  parsed.engine_ = std::make_shared<Engine>(*translated, status);
  if (U_FAILURE(status)) return Error{u_errorName(status)};
  // The 31st of February is a mistake, and not a day in March.
  parsed.engine_->format.setCalendarLenient(false);
  return parsed;
}

Result<std::string> DatePattern::format(std::string_view milliseconds) const {
  const Result<Value> time = readAs(milliseconds, Value::Kind::kLong);
  if (!time) return time.error();
  icu::UnicodeString date;
  engine_->format.format(static_cast<UDate>(time->asInteger()), date);
  if (date.isEmpty()) return Error{fmt::format("{} is too far from 1970", time->asInteger())};
  std::string text;
  return date.toUTF8String(text);
}

Result<std::string> DatePattern::read(std::string_view date) const {
  constexpr size_t kLongestDate = 1024;
  UErrorCode status = U_ZERO_ERROR;
  const UDate time = engine_->format.parse(toIcu(date.substr(0, kLongestDate)), status);
  if (U_FAILURE(status)) {
    return Error{fmt::format("\"{}\" is not such a date", printable(excerpt(date, 60)))};
  }
  return std::to_string(static_cast<int64_t>(time));
}

}  // namespace millrace
