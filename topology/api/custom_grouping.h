#pragma once

#include "topology/api/classes.h"
#include "topology/message/message.h"

namespace millrace {

// A user's own way to share a stream among a bolt's tasks. Each thread that emits on the stream
// has an instance of its own, and gets a new one when the topology is scaled. It must not block.
class CustomGrouping {
 public:
  static constexpr std::string_view kKindName = "grouping";
  virtual ~CustomGrouping() = default;

  // Adds each task that is to get the message, from 0, to `tasks`, which comes empty. If it stays
  // empty the source is dead-lettered. An exception fails the tuple.
  virtual void chooseTasks(const Message& message, uint32_t taskCount,
                           std::vector<uint32_t>& tasks) = 0;
};

// At namespace scope: `const GroupingRegistration<ByShard> kByShard("com.example.ByShard");`
template <class T>
using GroupingRegistration = ClassRegistration<CustomGrouping, T>;

}  // namespace millrace
