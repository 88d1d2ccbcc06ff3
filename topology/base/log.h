#pragma once

#include <string_view>

// Lines for the operator, on stderr. Control characters are escaped, so message text is safe here.
namespace millrace::log {

void info(std::string_view line);
void warn(std::string_view line);
void error(std::string_view line);

// Puts `name` before every later line of this process.
void setProcessName(std::string_view name);

}  // namespace millrace::log
