#pragma once

#include "topology/config/value_types.h"

namespace millrace {

// The variable that lists plug-ins for every definition, separated by colons.
inline constexpr const char* kPluginsVariable = "MILLRACE_PLUGINS";

// Loads the libraries that `list` names (it may be null), and those of the variable. They are read
// through Sources, so `submit` ships them. Gives Topology::code.
NamedValues<std::string> loadPlugins(const Setting* list, Problems& problems);

}  // namespace millrace
