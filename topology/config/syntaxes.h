#pragma once

#include "topology/config/document.h"

namespace millrace {

inline constexpr size_t kDeepestSetting = 64;

// Each gives nothing after reporting a syntax error.
std::optional<Setting> parseJsonSettings(const Document& document, Problems& problems);
std::optional<Setting> parseYamlSettings(const Document& document, Problems& problems);

}  // namespace millrace
