#pragma once

#include "bolts/select/selector.h"
#include "formats/json/json_path.h"
#include "formats/xml/xpath.h"

namespace millrace {

// Each non-empty match is an item. With `##name##` in the pattern it is group 1, if there is one.
Result<std::unique_ptr<Selector>> makePatternSelector(std::string_view pattern);
std::unique_ptr<Selector> makeXPathSelector(XPath path, size_t mostRecordBytes);
std::unique_ptr<Selector> makeJsonPathSelector(JsonPath path);
// Fails every message.
std::unique_ptr<Selector> makeFailingSelector(Error error);

}  // namespace millrace
