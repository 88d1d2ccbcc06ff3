#pragma once

#include <string>
#include <string_view>

namespace millrace {

std::string gzipped(std::string_view plain);
bool isGzipped(std::string_view bytes);
// Empty if the bytes are damaged, or hold more than 256 MB.
std::string gunzipped(std::string_view bytes);

}  // namespace millrace
