#pragma once

#include <optional>

#include "topology/config/setting.h"

// Edits to a map of a definition. Keys match as Millrace's own do.
namespace millrace {

Setting* findMember(Setting& map, std::string_view key);
// Removes the member, and gives it unless it has no value.
std::optional<Setting> takeMember(Setting& map, std::string_view key);
// The member, which is added as an empty one of that kind if there is none.
Setting& ensureMember(Setting& map, const std::string& key, Setting::Kind kind);
// Does nothing if the map has that key.
void addMember(Setting& map, std::string key, Setting value);

// The text of a member, or nothing.
std::string textAt(const Setting& map, std::string_view key);
// The items of a member that is a list. A lone value is a list of one.
std::vector<Setting> itemsAt(const Setting& map, std::string_view key);

}  // namespace millrace
