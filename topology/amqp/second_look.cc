#include "topology/amqp/second_look.h"

#include <algorithm>

namespace millrace::amqp {

bool SecondLook::isDue(std::string_view wire, TimePoint now) {
  constexpr size_t kMostKept = 1000;
  // A broker may change the front of a message that comes back.
  constexpr size_t kCompared = 64;
  std::erase_if(seen_,
                [&](const auto& entry) { return now - entry.second > std::chrono::minutes(1); });
  const std::string_view end = wire.substr(wire.size() - std::min(wire.size(), kCompared));
  return seen_.size() < kMostKept && seen_.emplace(std::hash<std::string_view>()(end), now).second;
}

}  // namespace millrace::amqp
