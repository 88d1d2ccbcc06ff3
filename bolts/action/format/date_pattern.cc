#include "bolts/action/format/date_pattern.h"

#include <fmt/core.h>
#include <unicode/smpdtfmt.h>
#include <unicode/tzfmt.h>

#include <cctype>

#include "bolts/action/format/data_type.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

icu::UnicodeString toIcu(std::string_view text) {
  return icu::UnicodeString::fromUTF8({text.data(), static_cast<int32_t>(text.size())});
}

struct Translation {
  std::string pattern;
  // The letter of each field, in Java's terms.
  std::string fields;
  bool hasLongZoneName = false;

  bool hasAnyOf(std::string_view letters) const {
    return fields.find_first_of(letters) != std::string::npos;
  }
};

// ICU's patterns are Java's but for a few letters, which must not be read as something else.
Result<Translation> translate(std::string_view pattern) {
  Translation translated;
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
    if (isAnyOf("u") && count > 2) return Error{"u is the day of the week; write the year as yyyy"};
    if (isField && !isAnyOf("GyYMLwWDdFEuaHkKhmsSzZX")) {
      return Error{
          fmt::format("\"{0}\" is not a supported date field; write '{0}' for the letter", letter)};
    }
    if (isField) translated.fields += letter;
    translated.hasLongZoneName |= isAnyOf("z") && count > 3;
    // Repeating these further picks other forms in ICU, and none in Java.
    const size_t most = isAnyOf("GaZ") ? 1 : isAnyOf("MLE") ? 4 : count;
    translated.pattern.append(std::min(count, most), isAnyOf("u") ? 'e' : letter);
  }
  if (quoted) return Error{"a quote is not closed"};
  if (translated.hasAnyOf("u") && translated.hasAnyOf("YwW")) {
    return Error{"u counts from Monday, and Y, w and W from Sunday; use them in separate patterns"};
  }
  return translated;
}

// ICU's `e` counts from the calendar's first day of the week, and Java's `u` from Monday.
void startWeeksOnMonday(icu::SimpleDateFormat& format) {
  const std::unique_ptr<icu::Calendar> calendar(format.getCalendar()->clone());
  calendar->setFirstDayOfWeek(UCAL_MONDAY);
  format.setCalendar(*calendar);
}

// Each English has abbreviations only for its own zones, while Java has them all. So this reads
// any, and prints the first kind that names the local zone.
void useAllZoneAbbreviations(icu::SimpleDateFormat& format, bool toPrint, UErrorCode& status) {
  const icu::Locale& britain = icu::Locale::getUK();
  const std::unique_ptr<icu::TimeZoneFormat> zones(
      icu::TimeZoneFormat::createInstance(britain, status));
  if (U_FAILURE(status)) return;
  zones->setDefaultParseOptions(UTZFMT_PARSE_OPTION_ALL_STYLES |
                                UTZFMT_PARSE_OPTION_TZ_DATABASE_ABBREVIATIONS);
  const auto printedBy = [&](const icu::TimeZoneFormat& names) {
    icu::UnicodeString name;
    return names.format(UTZFMT_STYLE_SPECIFIC_SHORT, format.getTimeZone(), icu::Calendar::getNow(),
                        name);
  };
  if (!toPrint || !printedBy(*format.getTimeZoneFormat()).startsWith(u"GMT")) {
    zones->adoptTimeZoneNames(icu::TimeZoneNames::createInstance(icu::Locale::getUS(), status));
  } else if (const auto name = printedBy(*zones); name.startsWith(u"GMT") && name != u"GMT") {
    zones->adoptTimeZoneNames(icu::TimeZoneNames::createTZDBInstance(britain, status));
  }
  format.setTimeZoneFormat(*zones);
}

}  // namespace

struct DatePattern::Engine {
  Engine(const std::string& pattern, UErrorCode& status)
      : format(toIcu(pattern), icu::Locale::getUS(), status) {}
  icu::SimpleDateFormat format;
  bool hasZoneName = false;
};

Result<DatePattern> DatePattern::parse(std::string_view pattern) {
  const Result<Translation> translated = translate(pattern);
  if (!translated) return translated.error();
  UErrorCode status = U_ZERO_ERROR;
  DatePattern parsed;
  parsed.engine_ = std::make_shared<Engine>(translated->pattern, status);
  icu::SimpleDateFormat& format = parsed.engine_->format;
  if (U_SUCCESS(status) && translated->hasAnyOf("z")) {
    parsed.engine_->hasZoneName = true;
    useAllZoneAbbreviations(format, !translated->hasLongZoneName, status);
  }
  if (U_FAILURE(status)) return Error{u_errorName(status)};
  if (translated->hasAnyOf("u")) startWeeksOnMonday(format);
  // The 31st of February is a mistake, and not a day in March.
  format.setCalendarLenient(false);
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
  icu::UnicodeString text = toIcu(date.substr(0, kLongestDate));
  // ICU would take it for the Bering time that ended in 1983.
  if (engine_->hasZoneName) text.findAndReplace(u"BST", u"GMT+01:00");
  const UDate time = engine_->format.parse(text, status);
  if (U_FAILURE(status)) {
    return Error{fmt::format("\"{}\" is not such a date", printable(excerpt(date, 60)))};
  }
  return std::to_string(static_cast<int64_t>(time));
}

}  // namespace millrace
