#pragma once

#include <string>
#include <string_view>

#include "topology/base/result.h"

namespace millrace {

// The value of an expression in QBroker's language, such as `(4 + 2) * 3` or `3 > 2 ? 'y' : 'n'`.
// True is `1`, false is `0`, and a real number is printed as Java prints it.
Result<std::string> evaluateExpression(std::string_view text);

}  // namespace millrace
