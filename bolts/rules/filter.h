#pragma once

#include <string>
#include <vector>

#include "formats/interval.h"
#include "formats/regex/regex.h"
#include "topology/config/value_types.h"
#include "topology/message/field.h"

namespace millrace {

// One test of a header, a property or the body.
struct FilterTest {
  // The body itself, even if a property is called "body".
  bool onBody = false;
  Field field;
  Regex regex;
  // If there are any they stand in for the regex, and one of them must hold the value.
  std::vector<Interval> intervals;
  // The regex or the intervals, as the user gave them.
  std::string written;

  // Its `data()` is null if it is unset.
  [[gnu::always_inline]] std::string_view value(const Message& message,
                                                std::string& scratch) const {
    return onBody ? bodyText(message, scratch) : field.textOrNull(message, scratch);
  }
  bool holds(const Message& message, std::string& scratch) const {
    const std::string_view text = value(message, scratch);
    return text.data() != nullptr && (intervals.empty() ? regex.search(text) : inIntervals(text));
  }
  bool inIntervals(std::string_view text) const;
};

// Holds when all the tests of any one alternative do.
struct FilterGroup {
  using Alternative = std::vector<FilterTest>;
  std::vector<Alternative> alternatives;

  bool empty() const { return alternatives.empty(); }
  const Alternative* firstHolding(const Message& message, std::string& scratch) const;
};

struct PropertyGroup : FilterGroup {};
struct BodyGroup : FilterGroup {};

template <>
struct ValueType<PropertyGroup> : PlainValueType {
  static std::string name() { return "list of maps"; }
  static void read(const Setting& setting, PropertyGroup& group, Problems& problems);
};

template <>
struct ValueType<BodyGroup> : PlainValueType {
  static std::string name() { return "list of maps"; }
  static void read(const Setting& setting, BodyGroup& group, Problems& problems);
};

// Which messages a ruleset takes. With no groups, it takes all.
struct Filter {
  PropertyGroup properties;
  PropertyGroup excludedProperties;
  BodyGroup patterns;
  BodyGroup excludedPatterns;

  void describe(Keys& keys);
  bool matches(const Message& message, std::string& scratch) const;
  // For a message that does not match.
  std::string whyNot(const Message& message) const;
};

}  // namespace millrace
