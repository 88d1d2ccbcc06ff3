#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "topology/base/result.h"

// Computations on text that holds a number. An operand with a dot makes them real, and a real
// number is printed as Java prints it. Each of these checks its operand and gives the computation.
namespace millrace::arithmetic {

using Function = std::function<Result<std::string>(std::string_view text)>;

// `sign` is one of `+ - * / %`.
Result<Function> combine(char sign, std::string_view operand);
// `[lo,hi]v`: v for a number in the interval.
Result<Function> condition(std::string_view operand);
Result<Function> power(std::string_view exponent);
// From 0 up to, but not including, the limit.
Result<Function> random(std::string_view limit);

Result<std::string> absolute(std::string_view text);
Result<std::string> squareRoot(std::string_view text);
Result<std::string> exponential(std::string_view text);
Result<std::string> logarithm(std::string_view text);

}  // namespace millrace::arithmetic
