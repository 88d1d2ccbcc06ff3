#pragma once

#include <cstdint>
#include <string>

#include "topology/base/result.h"

// The log that a local topology's processes append to.
namespace millrace {

// Moves its content to PATH.1 once it is over 32 MB.
void shortenLogFile(const std::string& path);

// Writes its last lines to stdout. With `follow` it goes on until the file is removed.
Result<> printLogFile(const std::string& path, uint64_t lines, bool follow);

}  // namespace millrace
