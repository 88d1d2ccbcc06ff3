#include "formats/interval.h"

#include "topology/base/text.h"

namespace millrace {
namespace {

std::optional<long double> readNumber(std::string_view text, bool real) {
  if (real) return parseNumber<double>(trim(text));
  return parseNumber<int64_t>(text);
}

}  // namespace

Result<Interval> Interval::parse(std::string_view text) {
  const auto refuse = [text](const std::string& why) {
    return Error{"bad interval \"" + std::string(text) + "\": " + why};
  };
  const std::string form = "write it as [10,20), (100,) or (,0.5]";
  text = trim(text);
  if (text.size() < 3 || text.find_first_of("[(") != 0 ||
      text.find_first_of("])") != text.size() - 1) {
    return refuse(form);
  }
  Interval interval;
  interval.includesLow_ = text.front() == '[';
  interval.includesHigh_ = text.back() == ']';
  interval.real_ = text.find('.') != std::string_view::npos;
  const std::string_view inside = text.substr(1, text.size() - 2);
  // With no comma, as in `[5]`, both bounds are the one number.
  const size_t comma = inside.find(',');
  for (auto [bound, written] : {std::pair(&interval.low_, trim(inside.substr(0, comma))),
                                std::pair(&interval.high_, trim(inside.substr(comma + 1)))}) {
    if (written.empty()) continue;
    const auto number = readNumber(written, interval.real_);
    if (!number) return refuse(form);
    *bound = *number;
  }
  if (!(interval.low_ <= interval.high_)) return refuse("the lower bound must come first");
  return interval;
}

std::optional<bool> Interval::contains(std::string_view text) const {
  const auto number = readNumber(text, real_);
  if (!number) return std::nullopt;
  return (includesLow_ ? *number >= low_ : *number > low_) &&
         (includesHigh_ ? *number <= high_ : *number < high_);
}

}  // namespace millrace
