#pragma once

#include <string_view>
#include <vector>

#include "formats/json/node.h"

namespace millrace::json {

// The fast stand-in for RapidJSON's reader: adds the values of an everyday document, whose `text`
// is UTF-8. It declines whatever is malformed, and also what is rare: a root that is no array or
// object, an escape in a key, a huge number, deep nesting. RapidJSON then has the last word.
bool scan(std::string_view text, std::vector<Node>& nodes);

}  // namespace millrace::json
