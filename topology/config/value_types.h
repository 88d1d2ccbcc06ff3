#pragma once

#include <cstdint>
#include <limits>

#include "topology/config/keys.h"

// The types that a key's member may have:
//   std::string, bool, any integer, double, Duration (`250ms`, `30s`), ByteSize (`16MB`), Setting
//   an enum E with `Choices<E> choices(E)` beside it
//   a class with `static Result<T> parse(std::string_view)` and `kTypeName`
//   a section: a class with `describe(Keys&)`, and `check(const Given&)` if it has more to check
//   std::optional, std::vector (a lone value is a list of one) or NamedValues of any of these
// Specialise ValueType for anything else.
namespace millrace {

struct ByteSize {
  uint64_t bytes = 0;
};

template <class Enum>
using Choices = std::vector<std::pair<std::string, Enum>>;

// A map whose keys the user chooses, in order.
template <class T>
struct NamedValues : std::vector<std::pair<std::string, T>> {};

// What a ValueType has unless it says otherwise.
struct PlainValueType {
  static constexpr void (*kDescribeNested)(Keys&) = nullptr;
  template <class T>
  static std::string show(const T& /*value*/) {
    return {};
  }
};

// Each reports a problem unless the setting is of the kind asked for.
bool expectScalar(const Setting& setting, Problems& problems);
bool expectMap(const Setting& setting, Problems& problems);
std::optional<int64_t> readInteger(const Setting& setting, int64_t least, uint64_t most,
                                   Problems& problems);
std::optional<size_t> readChoice(const Setting& setting, const std::vector<std::string>& names,
                                 Problems& problems);
std::string listChoices(const std::vector<std::string>& names);

template <class T>
concept BuiltInScalar =
    std::same_as<T, std::string> || std::same_as<T, bool> || std::same_as<T, double> ||
    std::same_as<T, Duration> || std::same_as<T, ByteSize>;

template <class T>
struct ScalarType : PlainValueType {
  static std::string name();
  static std::string show(const T& value);
  static void read(const Setting& setting, T& value, Problems& problems);
};

template <BuiltInScalar T>
struct ValueType<T> : ScalarType<T> {};

template <>
struct ValueType<Setting> : PlainValueType {
  static std::string name() { return "any"; }
  static void read(const Setting& setting, Setting& value, Problems& /*problems*/) {
    value = setting;
  }
};

template <class T>
concept WholeNumber = std::integral<T> && !std::same_as<T, bool>;

template <WholeNumber T>
struct ValueType<T> : PlainValueType {
  static std::string name() { return "integer"; }
  static std::string show(T value) { return std::to_string(value); }
  static void read(const Setting& setting, T& value, Problems& problems) {
    using Limits = std::numeric_limits<T>;
    if (const auto number = readInteger(setting, Limits::min(), Limits::max(), problems)) {
      value = static_cast<T>(*number);
    }
  }
};

template <class T>
concept Enumeration = std::is_enum_v<T>;

template <Enumeration T>
struct ValueType<T> : PlainValueType {
  static std::vector<std::string> names() {
    std::vector<std::string> all;
    for (const auto& choice : choices(T{})) all.push_back(choice.first);
    return all;
  }
  static std::string name() { return listChoices(names()); }
  static std::string show(T value) {
    for (const auto& [text, choice] : choices(T{})) {
      if (choice == value) return text;
    }
    return {};
  }
  static void read(const Setting& setting, T& value, Problems& problems) {
    if (const auto index = readChoice(setting, names(), problems)) {
      value = choices(T{})[*index].second;
    }
  }
};

template <class T>
concept ParsedFromText = requires(std::string_view text) {
  { T::parse(text) } -> std::same_as<Result<T>>;
  T::kTypeName;
};

template <ParsedFromText T>
struct ValueType<T> : PlainValueType {
  static std::string name() { return std::string(T::kTypeName); }
  static void read(const Setting& setting, T& value, Problems& problems) {
    if (!expectScalar(setting, problems)) return;
    Result<T> parsed = T::parse(setting.text);
    if (parsed) {
      value = *std::move(parsed);
    } else {
      problems.error(setting.place, parsed.error().message);
    }
  }
};

template <class T>
concept ConfigSection = requires(T& section, Keys& keys) { section.describe(keys); };

template <ConfigSection T>
struct ValueType<T> : PlainValueType {
  static void describeNested(Keys& keys) {
    static thread_local T blank;
    blank.describe(keys);
  }
  static constexpr auto kDescribeNested = &describeNested;
  static std::string name() { return "map"; }
  static void read(const Setting& setting, T& section, Problems& problems) {
    if (!expectMap(setting, problems)) return;
    Keys keys;
    section.describe(keys);
    keys.read(setting, problems);
    if constexpr (requires(const Given& given) { section.check(given); }) {
      section.check(Given(setting, keys, problems));
    }
  }
};

template <class T>
struct ValueType<std::optional<T>> : PlainValueType {
  static constexpr auto kDescribeNested = ValueType<T>::kDescribeNested;
  static std::string name() { return ValueType<T>::name(); }
  static void read(const Setting& setting, std::optional<T>& value, Problems& problems) {
    const size_t errors = problems.errorCount();
    ValueType<T>::read(setting, value.emplace(), problems);
    if (problems.errorCount() > errors && !ConfigSection<T>) value.reset();
  }
};

template <class T>
struct ValueType<std::vector<T>> : PlainValueType {
  static constexpr auto kDescribeNested = ValueType<T>::kDescribeNested;
  static std::string name() { return "list of " + ValueType<T>::name(); }
  static void read(const Setting& setting, std::vector<T>& values, Problems& problems) {
    values.clear();
    if (!setting.isList()) return ValueType<T>::read(setting, values.emplace_back(), problems);
    values.reserve(setting.children.size());
    for (const Setting& item : setting.children) {
      ValueType<T>::read(item, values.emplace_back(), problems);
    }
  }
};

template <class T>
struct ValueType<NamedValues<T>> : PlainValueType {
  static constexpr auto kDescribeNested = ValueType<T>::kDescribeNested;
  static std::string name() { return "map of " + ValueType<T>::name(); }
  static void read(const Setting& setting, NamedValues<T>& values, Problems& problems) {
    if (!expectMap(setting, problems)) return;
    values.clear();
    values.reserve(setting.children.size());
    for (const Setting& member : setting.children) {
      ValueType<T>::read(member, values.emplace_back(member.key, T{}).second, problems);
    }
  }
};

}  // namespace millrace
