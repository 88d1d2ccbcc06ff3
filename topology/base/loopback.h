#pragma once

#include <string>

namespace millrace {

// Whether a host is `localhost` or a loopback address. It looks up no name.
bool isLoopbackHost(const std::string& host);

}  // namespace millrace
