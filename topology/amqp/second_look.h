#pragma once

#include <map>
#include <string_view>

#include "topology/base/clock.h"

namespace millrace::amqp {

// Tells a message that is malformed from one that was garbled on its way. Artemis 2.37 can write to
// a link from two threads just after another consumer's connection has broken. One delivery then
// has the bytes of two messages and the next has none, while the queue's own copies are whole.
class SecondLook {
 public:
  // True unless the same bytes have come within the last minute.
  bool isDue(std::string_view wire, TimePoint now);

 private:
  std::map<size_t, TimePoint> seen_;
};

}  // namespace millrace::amqp
