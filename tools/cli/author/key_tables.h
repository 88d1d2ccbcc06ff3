#pragma once

#include <string>

#include "topology/api/registry.h"

// The docs of config keys, made from what each component declares.
namespace millrace {

// A Markdown table of the type's keys, and one for each section beneath them.
std::string keyTables(const ComponentType& type);

// The same for `bolt select`, `spout jms`, `action http`, `topology` or `entry`.
Result<std::string> tablesNamed(std::string_view subject);

// The page with fresh tables between each `<!-- keys: bolt select -->` and `<!-- end keys -->`.
Result<std::string> withKeyTables(std::string_view page);

}  // namespace millrace
