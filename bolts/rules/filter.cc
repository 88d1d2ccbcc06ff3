#include "bolts/rules/filter.h"

#include <algorithm>

#include "topology/base/text.h"

namespace millrace {
namespace {

// A lone value is a list of one.
std::span<const Setting> itemsOf(const Setting& setting) {
  if (setting.kind == Setting::Kind::kNull) return {};
  return setting.isList() ? std::span(setting.children) : std::span(&setting, 1);
}

FilterTest readRegexTest(const Setting& setting, Problems& problems) {
  FilterTest test{.written = setting.text};
  ValueType<Regex>::read(setting, test.regex, problems);
  return test;
}

FilterTest readIntervalTest(const Setting& setting, Problems& problems) {
  FilterTest test;
  if (setting.children.empty()) {
    problems.error(setting.place, "expected a regex, or a list of intervals such as \"[10,20)\"");
  }
  ValueType<std::vector<Interval>>::read(setting, test.intervals, problems);
  for (const Setting& item : setting.children) {
    test.written += (test.written.empty() ? "" : " or ") + item.text;
  }
  return test;
}

std::string describeTest(const FilterTest& test, const Message& message) {
  std::string scratch;
  const std::string_view value = test.value(message, scratch);
  std::string line = test.onBody ? "the body" : test.field.name().str();
  if (value.data() == nullptr) return line + " is not set";
  if (!test.onBody) line += " \"" + excerpt(value, 80) + "\"";
  const bool holds = test.holds(message, scratch);
  if (!test.intervals.empty()) {
    const bool isOfNoKind = std::ranges::none_of(
        test.intervals, [&](const Interval& one) { return one.contains(value).has_value(); });
    return line + (holds ? " is in " : " is not in ") + test.written +
           (isOfNoKind ? ", which holds only whole numbers unless a bound has a dot" : "");
  }
  return line + (holds ? " matches /" : " does not match /") + test.written + "/";
}

// The first test of each alternative that the message fails.
std::string describeMisses(const FilterGroup& group, const Message& message) {
  std::string line;
  std::string scratch;
  for (const FilterGroup::Alternative& tests : group.alternatives) {
    const auto missed = std::ranges::find_if(
        tests, [&](const FilterTest& test) { return !test.holds(message, scratch); });
    if (missed != tests.end()) line += (line.empty() ? "" : "; ") + describeTest(*missed, message);
  }
  return line;
}

std::string describeHit(const FilterGroup::Alternative& tests, const Message& message) {
  std::string line;
  for (const FilterTest& test : tests) {
    line += (line.empty() ? "" : " and ") + describeTest(test, message);
  }
  return tests.empty() ? "an empty map excludes every message" : line;
}

}  // namespace

bool FilterTest::inIntervals(std::string_view text) const {
  return std::ranges::any_of(
      intervals, [&](const Interval& interval) { return interval.contains(text) == true; });
}

[[gnu::flatten]] const FilterGroup::Alternative* FilterGroup::firstHolding(
    const Message& message, std::string& scratch) const {
  for (const Alternative& tests : alternatives) {
    auto test = tests.begin();
    while (test != tests.end() && test->holds(message, scratch)) ++test;
    if (test == tests.end()) return &tests;
  }
  return nullptr;
}

void ValueType<PropertyGroup>::read(const Setting& setting, PropertyGroup& group,
                                    Problems& problems) {
  for (const Setting& map : itemsOf(setting)) {
    if (!expectMap(map, problems)) continue;
    FilterGroup::Alternative& tests = group.alternatives.emplace_back();
    for (const Setting& member : map.children) {
      tests.push_back(member.isList() ? readIntervalTest(member, problems)
                                      : readRegexTest(member, problems));
      tests.back().field = Field(member.key);
    }
  }
}

void ValueType<BodyGroup>::read(const Setting& setting, BodyGroup& group, Problems& problems) {
  for (const Setting& map : itemsOf(setting)) {
    const Setting* patterns = map.isMap() ? map.find("Pattern") : nullptr;
    if (!map.isMap() || map.children.size() != (patterns != nullptr ? 1U : 0U)) {
      problems.error(map.place, R"(expected {"Pattern": ["regex", ...]})");
      continue;
    }
    FilterGroup::Alternative& tests = group.alternatives.emplace_back();
    if (patterns == nullptr) continue;
    for (const Setting& pattern : itemsOf(*patterns)) {
      tests.emplace_back(readRegexTest(pattern, problems)).onBody = true;
    }
  }
}

void Filter::describe(Keys& keys) {
  keys.optional("JMSPropertyGroup", properties,
                "Takes a message that satisfies any one of these maps. In a map, each header or "
                "property must match its regex, or lie in one of its list of intervals.");
  keys.optional("XJMSPropertyGroup", excludedProperties,
                "Leaves out a message that satisfies any one of these maps.");
  keys.optional(
      "PatternGroup", patterns,
      "Takes a message whose body matches all the regexes of any one `{Pattern: [...]}`.");
  keys.optional("XPatternGroup", excludedPatterns,
                "Leaves out a message whose body matches all the regexes of any one entry.");
}

bool Filter::matches(const Message& message, std::string& scratch) const {
  const auto holds = [&](const FilterGroup& group, bool whenEmpty) {
    return group.empty() ? whenEmpty : group.firstHolding(message, scratch) != nullptr;
  };
  return holds(properties, true) && !holds(excludedProperties, false) && holds(patterns, true) &&
         !holds(excludedPatterns, false);
}

std::string Filter::whyNot(const Message& message) const {
  std::string scratch;
  if (!properties.empty() && properties.firstHolding(message, scratch) == nullptr) {
    return "JMSPropertyGroup: " + describeMisses(properties, message);
  }
  if (const auto* hit = excludedProperties.firstHolding(message, scratch)) {
    return "XJMSPropertyGroup: " + describeHit(*hit, message);
  }
  if (const auto* hit = excludedPatterns.firstHolding(message, scratch)) {
    return "XPatternGroup: " + describeHit(*hit, message);
  }
  return "PatternGroup: " + describeMisses(patterns, message);
}

}  // namespace millrace
