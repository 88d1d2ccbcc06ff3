#pragma once

#include <functional>

#include "topology/api/spout.h"

// What a component may also derive from, so that `status` and the dashboard can say more of it.
namespace millrace {

class BrokerClient {
 public:
  virtual bool isConnected() const = 0;

 protected:
  ~BrokerClient() = default;
};

// A bolt that works on a few tuples at once, and holds the others until their turn.
class Queueing {
 public:
  virtual bool hasQueue() const = 0;

 protected:
  ~Queueing() = default;
};

// A spout that keeps each message until it is settled.
class MessageKeeper {
 public:
  struct Kept {
    // Null if it is no longer kept.
    const Message* message = nullptr;
    // The one under way, from 1.
    uint32_t attempt = 0;
  };

  // Called just before `fail`.
  virtual Kept recall(MessageId id) = 0;

  // Records a failure that had no tree, such as an unreadable message. Its task sets this.
  std::function<void(const Verdict&, const Kept&)> noteOwnFailure = [](const auto&, const auto&) {};

 protected:
  ~MessageKeeper() = default;
};

}  // namespace millrace
