#pragma once

#include <array>
#include <string_view>

namespace millrace {

// What a JSON line calls each BodyType, in that order.
inline constexpr std::array<std::string_view, 6> kJsonLineTypes{"text",   "bytes",  "map",
                                                                "stream", "object", "none"};

}  // namespace millrace
