#pragma once

#include <cstddef>
#include <optional>

#include "topology/base/clock.h"

namespace millrace {

// Decides how much credit a spout gives its broker. The clock is passed in.
//
// When a worker dies, the broker counts a delivery against every message that it held, so the one
// that killed it can't be told from its neighbours. Hence a suspect, a message that has come back
// several times, is only ever held on its own. Each connection starts with one message, too.
class Intake {
 public:
  struct Load {
    size_t messages = 0;
    size_t bytes = 0;
    // Of `messages`, those that a crash would mark: not the ones from a connection that is gone.
    size_t unsettled = messages;
  };

  explicit Intake(Load limit) : limit_(limit) {}

  void restart() { singly_ = true; }
  // False for a suspect that did not come alone, which must be given back.
  bool admit(size_t bytes, bool suspect, Load held, TimePoint now);
  // What the credit should be changed to, if it should.
  std::optional<int> newCredit(int credit, Load held, TimePoint now) const;
  bool isFull(Load held) const { return held.bytes >= limit_.bytes && held.messages > 0; }
  // Until then it gives no credit, so that what was already on its way has arrived.
  TimePoint quietUntil() const { return quietUntil_; }

 private:
  Load limit_;
  size_t usualSize_ = 1;
  TimePoint quietUntil_;
  bool singly_ = true;
};

}  // namespace millrace
