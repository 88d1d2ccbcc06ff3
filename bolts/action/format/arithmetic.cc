#include "bolts/action/format/arithmetic.h"

#include <cmath>
#include <random>

#include "bolts/action/format/data_type.h"
#include "formats/interval.h"
#include "topology/base/text.h"

namespace millrace::arithmetic {
namespace {

using Text = Result<std::string>;

bool isReal(std::string_view text) {
  return text.find('.') != std::string_view::npos;
}

Result<Value> number(std::string_view text, bool real) {
  return readAs(text, real ? Value::Kind::kDouble : Value::Kind::kLong);
}

std::string textOf(const Value& value) {
  std::string scratch;
  return std::string(value.text(scratch));
}

template <class Compute>
Text realResult(std::string_view text, Compute compute) {
  const Result<Value> input = number(text, true);
  if (!input) return input.error();
  const double result = compute(input->asReal());
  if (!std::isfinite(result)) return Error{"there is no finite result for " + textOf(*input)};
  return textOf(Value::real(result));
}

double combineReal(char sign, double left, double right) {
  switch (sign) {
    case '+': return left + right;
    case '-': return left - right;
    case '*': return left * right;
    case '/': return left / right;
    default: return std::fmod(left, right);
  }
}

Text wholeResult(char sign, std::string_view text, int64_t right) {
  const Result<Value> input = number(text, false);
  if (!input) return input.error();
  const __int128_t left = input->asInteger();
  const __int128_t result = sign == '+'   ? left + right
                            : sign == '-' ? left - right
                            : sign == '*' ? left * right
                            : sign == '/' ? left / right
                                          : left % right;
  if (result < INT64_MIN || result > INT64_MAX) return Error{"the result does not fit in 64 bits"};
  return std::to_string(static_cast<int64_t>(result));
}

}  // namespace

Result<Function> combine(char sign, std::string_view operand) {
  const bool real = isReal(operand);
  const Result<Value> right = number(operand, real);
  if (!right) return right.error();
  if ((sign == '/' || sign == '%') && (real ? right->asReal() == 0 : right->asInteger() == 0)) {
    return Error{"it divides by zero"};
  }
  return Function([sign, real, by = *right](std::string_view text) {
    if (!real) return wholeResult(sign, text, by.asInteger());
    return realResult(text, [&](double left) { return combineReal(sign, left, by.asReal()); });
  });
}

Result<Function> condition(std::string_view operand) {
  const std::string_view bounds = operand.substr(0, operand.find_last_of("])") + 1);
  const Result<Interval> interval = Interval::parse(bounds.empty() ? operand : bounds);
  if (!interval) return interval.error();
  const bool real = isReal(bounds);
  const Result<Value> inside = number(operand.substr(bounds.size()), real);
  if (!inside) return inside.error();
  return Function([real, range = *interval, with = textOf(*inside)](std::string_view text) -> Text {
    const Result<Value> input = number(text, real);
    if (!input) return input.error();
    return range.contains(trim(text)) == true ? with : textOf(*input);
  });
}

Result<Function> power(std::string_view exponent) {
  const Result<Value> read = number(exponent, true);
  if (!read) return read.error();
  return Function([by = read->asReal()](std::string_view text) {
    return realResult(text, [&](double base) { return std::pow(base, by); });
  });
}

Result<Function> random(std::string_view limit) {
  const bool real = isReal(limit);
  const Result<Value> read = number(limit, real);
  if (!read) return read.error();
  if (real ? read->asReal() <= 0 : read->asInteger() <= 0) return Error{"give a limit above 0"};
  return Function([real, most = *read](std::string_view /*text*/) -> Text {
    thread_local std::mt19937_64 engine(std::random_device{}());
    if (real)
      return textOf(Value::real(std::uniform_real_distribution(0.0, most.asReal())(engine)));
    return std::to_string(std::uniform_int_distribution<int64_t>(0, most.asInteger() - 1)(engine));
  });
}

Text absolute(std::string_view text) {
  if (isReal(text)) return realResult(text, [](double x) { return std::abs(x); });
  return wholeResult('*', text, trim(text).starts_with('-') ? -1 : 1);
}

Text squareRoot(std::string_view text) {
  return realResult(text, [](double x) { return std::sqrt(x); });
}

Text exponential(std::string_view text) {
  return realResult(text, [](double x) { return std::exp(x); });
}

Text logarithm(std::string_view text) {
  return realResult(text, [](double x) { return std::log(x); });
}

}  // namespace millrace::arithmetic
