#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "topology/base/result.h"

namespace millrace {

// A range of numbers such as `[10,20)`, `(100,)` or `(,0.5]`. It holds whole numbers only, unless a
// bound has a dot.
class Interval {
 public:
  static constexpr std::string_view kTypeName = "interval";
  static Result<Interval> parse(std::string_view text);

  // Nothing if `text` is not a number of this interval's kind.
  std::optional<bool> contains(std::string_view text) const;

  long double low() const { return low_; }
  long double high() const { return high_; }

 private:
  // Wide enough for every 64-bit integer.
  long double low_ = -std::numeric_limits<long double>::infinity();
  long double high_ = std::numeric_limits<long double>::infinity();
  bool includesLow_ = false;
  bool includesHigh_ = false;
  bool real_ = false;
};

}  // namespace millrace
