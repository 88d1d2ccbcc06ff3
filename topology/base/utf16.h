#pragma once

#include <string_view>

namespace millrace {

// Whether it begins with UTF-16's byte order mark, as files that PowerShell writes do.
inline bool isMarkedUtf16(std::string_view text) {
  return text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
}

}  // namespace millrace
