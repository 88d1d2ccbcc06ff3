#pragma once

#include <map>
#include <string_view>

namespace millrace {

// The page's files and its two libraries, by name. The build makes this, with cmake/embed.cmake.
const std::map<std::string_view, std::string_view>& dashboardFiles();

}  // namespace millrace
