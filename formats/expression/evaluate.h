#pragma once

#include <span>
#include <string>
#include <string_view>

#include "topology/base/result.h"

namespace millrace {

// The value of an expression in QBroker's language, such as `(4 + 2) * 3` or `3 > 2 ? 'y' : 'n'`.
// True is `1`, false is `0`, and a real number is printed as Java prints it.
// If there are any `values`, `#{0}` stands for the first, as an operand and never as syntax.
Result<std::string> evaluateExpression(std::string_view text,
                                       std::span<const std::string_view> values = {});

}  // namespace millrace
