#pragma once

#include "bolts/action/format/substitution.h"

namespace millrace {

// What stands between `s//` and `/e`: `+=3`, `#=yyyy-MM-dd`, `:=upper` and so on.
Result<TextEdit> readComputation(std::string_view written);

}  // namespace millrace
