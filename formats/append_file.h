#pragma once

#include <string>
#include <string_view>
#include <system_error>

// Each of these blocks.
namespace millrace {

// Adds whole lines to a file, making it and its folders if need be. Other writers that use this
// take turns. After an error none of the lines is in a regular file, so the call can be repeated.
std::error_code appendLines(const std::string& path, std::string_view lines, bool sync);

// Takes from the front of `data` what was written.
std::error_code writeAll(int descriptor, std::string_view& data);

}  // namespace millrace
