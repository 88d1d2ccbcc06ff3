#include "bolts/action/format/computation.h"

#include <fmt/core.h>

#include "bolts/action/format/arithmetic.h"
#include "bolts/action/format/date_pattern.h"
#include "bolts/action/format/text_functions.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

using arithmetic::Function;
using text_functions::Search;
using Edit = Result<TextEdit>;

// For a result that has no parts in common with its input.
Edit ofWholeText(Result<Function> function) {
  if (!function) return function.error();
  return TextEdit([compute = *std::move(function)](const MarkedText& text, MarkedText& out) {
    const Result<std::string> result = compute(text.view());
    if (result) out.append(*result, text.strictestSource());
    return result ? Result<>() : result.error();
  });
}

Edit dateEdit(std::string_view written, decltype(&DatePattern::read) convert) {
  const Result<DatePattern> pattern = DatePattern::parse(written);
  if (!pattern) return pattern.error();
  return ofWholeText(Function(std::bind_front(convert, *pattern)));
}

Result<std::string> timeNow(std::string_view /*text*/) {
  return std::to_string(epochMilliseconds());
}

template <auto Compute>
Edit plain(std::string_view /*operand*/) {
  return ofWholeText(Function(Compute));
}

template <auto Make>
Edit withOperand(std::string_view operand) {
  return ofWholeText(Make(operand));
}

template <auto Compute>
Edit marked(std::string_view /*operand*/) {
  return TextEdit(Compute);
}

template <LetterCase Wanted>
Edit letterCase(std::string_view /*operand*/) {
  return TextEdit([](const MarkedText& text, MarkedText& out) {
    return text_functions::changeCase(text, Wanted, out);
  });
}

template <Search Kind>
Edit replacing(std::string_view operand) {
  return TextEdit([separator = std::string(operand.empty() ? "!" : operand)](const MarkedText& text,
                                                                             MarkedText& out) {
    return text_functions::replace(text, separator, Kind, out);
  });
}

struct NamedFunction {
  std::string_view name;
  Edit (*make)(std::string_view operand);
  bool takesOperand = false;
};

constexpr NamedFunction kFunctions[] = {
    {"upper", letterCase<LetterCase::kUpper>},
    {"lower", letterCase<LetterCase::kLower>},
    {"md5", plain<text_functions::md5>},
    {"chop", marked<text_functions::chop>},
    {"encode", plain<text_functions::encode>},
    {"decode", plain<text_functions::decode>},
    {"abs", plain<arithmetic::absolute>},
    {"sqrt", plain<arithmetic::squareRoot>},
    {"exp", plain<arithmetic::exponential>},
    {"log", plain<arithmetic::logarithm>},
    {"pow", withOperand<arithmetic::power>, true},
    {"rand", withOperand<arithmetic::random>, true},
    {"time", plain<timeNow>},
    {"eval", marked<text_functions::evaluate>},
    {"replace", replacing<Search::kEveryLiteral>, true},
    {"sub", replacing<Search::kFirstMatch>, true},
    {"gsub", replacing<Search::kEveryMatch>, true},
};

Edit namedFunction(std::string_view written) {
  const std::string_view name = written.substr(0, written.find(' '));
  const std::string_view operand = trim(written.substr(name.size()));
  std::vector<std::string> names;
  for (const NamedFunction& function : kFunctions) {
    names.emplace_back(function.name);
    if (!equalsIgnoreAsciiCase(function.name, name)) continue;
    if (operand.empty() || function.takesOperand) return function.make(operand);
    return Error{fmt::format("{} takes no operand", name)};
  }
  return Error{fmt::format("unknown function \"{}\"; {}", name, suggestion(name, names))};
}

}  // namespace

Result<TextEdit> readComputation(std::string_view written) {
  const char sign = written.size() > 2 && written[1] == '=' ? written[0] : '\0';
  const std::string_view operand = written.substr(sign == '\0' ? 0 : 2);
  switch (sign) {
    case '+':
    case '-':
    case '*':
    case '/':
    case '%': return ofWholeText(arithmetic::combine(sign, operand));
    case '?': return ofWholeText(arithmetic::condition(operand));
    case '#': return dateEdit(operand, &DatePattern::format);
    case '~': return dateEdit(operand, &DatePattern::read);
    case ':': return namedFunction(trim(operand));
    default: return Error{"expected one of += -= *= /= %= ?= #= ~= := and then an operand"};
  }
}

}  // namespace millrace
