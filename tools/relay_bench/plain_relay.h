#pragma once

#include <cstdint>
#include <string>

namespace millrace {

// Moves `count` messages between two queues with Proton's C++ API, as a careful hand-written loop
// would: each is accepted once the broker has confirmed its copy.
void relayWithPlainProton(const std::string& url, const std::string& from, const std::string& to,
                          uint64_t count);

}  // namespace millrace
