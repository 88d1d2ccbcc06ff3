#include "topology/config/value_types.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "topology/base/text.h"

namespace millrace {
namespace {

struct Unit {
  std::string_view suffix;
  double factor;
};

// The first that divides a default is the one that shows it.
constexpr Unit kTimeUnits[] = {{"h", 3600}, {"min", 60}, {"s", 1}, {"ms", 1e-3},
                               {"m", 60},   {"sec", 1},  {"", 1}};
constexpr Unit kSizeUnits[] = {{"GB", 1 << 30},  {"MB", 1 << 20},  {"KB", 1 << 10},  {"B", 1},
                               {"GiB", 1 << 30}, {"MiB", 1 << 20}, {"KiB", 1 << 10}, {"", 1}};

std::optional<double> parseQuantity(std::string_view text, std::span<const Unit> units,
                                    double most) {
  text = trim(text);
  const size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto number = parseNumber<double>(text.substr(0, digits));
  for (const auto& [suffix, factor] : units) {
    if (number && equalsIgnoreAsciiCase(trim(text.substr(digits)), suffix) &&
        *number * factor <= most) {
      return *number * factor;
    }
  }
  return std::nullopt;
}

std::string showQuantity(double value, std::span<const Unit> units) {
  for (const auto& [suffix, factor] : units) {
    const double count = std::round(value / factor);
    if (count > 0 && std::abs(count * factor - value) < 1e-9) {
      return fmt::format("{}{}", count, suffix);
    }
  }
  return fmt::format("{}", value);
}

std::string found(const Setting& setting) {
  switch (setting.kind) {
    case Setting::Kind::kNull: return "nothing";
    case Setting::Kind::kList: return "a list";
    case Setting::Kind::kMap: return "a map";
    case Setting::Kind::kScalar: break;
  }
  return '"' + excerpt(setting.text, 60) + '"';
}

bool expect(bool holds, std::string_view wanted, const Setting& setting, Problems& problems) {
  if (!holds) {
    problems.error(setting.place, fmt::format("expected {}, got {}", wanted, found(setting)));
  }
  return holds;
}

void readScalar(const Setting& setting, std::string& value, Problems& problems) {
  if (expectScalar(setting, problems)) value = setting.text;
}

void readScalar(const Setting& setting, bool& value, Problems& problems) {
  const auto isAnyOf = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(
        words, [&](auto word) { return equalsIgnoreAsciiCase(trim(setting.text), word); });
  };
  const bool yes = isAnyOf({"true", "yes", "on", "1"});
  if (expect(yes || isAnyOf({"false", "no", "off", "0"}), "true or false", setting, problems)) {
    value = yes;
  }
}

void readScalar(const Setting& setting, double& value, Problems& problems) {
  const auto number = parseNumber<double>(trim(setting.text));
  if (expect(number && std::isfinite(*number), "a number", setting, problems)) value = *number;
}

void readScalar(const Setting& setting, Duration& value, Problems& problems) {
  const auto seconds = parseQuantity(setting.text, kTimeUnits, 1e9);
  if (expect(seconds.has_value(), "a time such as 250ms, 30s or 5min", setting, problems)) {
    value = fromSeconds(*seconds);
  }
}

void readScalar(const Setting& setting, ByteSize& value, Problems& problems) {
  const auto bytes = parseQuantity(setting.text, kSizeUnits, 1e18);
  if (expect(bytes.has_value(), "a size such as 512KB or 16MB", setting, problems)) {
    value.bytes = static_cast<uint64_t>(*bytes);
  }
}

}  // namespace

bool expectScalar(const Setting& setting, Problems& problems) {
  return expect(setting.isScalar(), "one value", setting, problems);
}

bool expectMap(const Setting& setting, Problems& problems) {
  if (!setting.isScalar())
    return expect(setting.isMap(), "a map of keys and values", setting, problems);
  // It is not quoted: a header or a URL that is out of place may well hold a secret.
  problems.error(setting.place, "expected a map of keys and values, got one value");
  return false;
}

std::optional<int64_t> readInteger(const Setting& setting, int64_t least, uint64_t most,
                                   Problems& problems) {
  const auto number = parseNumber<int64_t>(trim(setting.text));
  const bool inRange = number && *number >= least && std::cmp_less_equal(*number, most);
  const std::string wanted =
      number ? fmt::format("a whole number from {} to {}", least, most) : "a whole number";
  return expect(inRange, wanted, setting, problems) ? number : std::nullopt;
}

std::optional<size_t> readChoice(const Setting& setting, const std::vector<std::string>& names,
                                 Problems& problems) {
  if (!expectScalar(setting, problems)) return std::nullopt;
  for (size_t index = 0; index < names.size(); ++index) {
    if (sameKey(names[index], trim(setting.text))) return index;
  }
  problems.error(setting.place, fmt::format("unknown value {}; {}", found(setting),
                                            suggestion(setting.text, names)));
  return std::nullopt;
}

std::string listChoices(const std::vector<std::string>& names) {
  return fmt::format("one of {}", fmt::join(names, ", "));
}

template <class T>
std::string ScalarType<T>::name() {
  if (std::same_as<T, bool>) return "boolean";
  if (std::same_as<T, double>) return "number";
  if (std::same_as<T, Duration>) return "time";
  return std::same_as<T, ByteSize> ? "size" : "text";
}

template <class T>
std::string ScalarType<T>::show(const T& value) {
  if constexpr (std::same_as<T, Duration>) {
    return showQuantity(toSeconds(value), kTimeUnits);
  } else if constexpr (std::same_as<T, ByteSize>) {
    return showQuantity(static_cast<double>(value.bytes), kSizeUnits);
  } else {
    return fmt::format("{}", value);
  }
}

template <class T>
void ScalarType<T>::read(const Setting& setting, T& value, Problems& problems) {
  readScalar(setting, value, problems);
}

template struct ScalarType<std::string>;
template struct ScalarType<bool>;
template struct ScalarType<double>;
template struct ScalarType<Duration>;
template struct ScalarType<ByteSize>;

}  // namespace millrace
