#pragma once

#include "topology/api/tuple.h"

namespace millrace {

class BoltTask;

// A tuple on its way from one task to another. The sender keeps its tree open meanwhile.
struct Passing {
  const Message& message;
  Lineage lineage;
  Tree* tree;
};

// Where a lane ends: a task on this loop, or the way to one on another.
class Inlet {
 public:
  bool isReady() const { return (obstacles_ | *fullOutputs_) == 0; }
  virtual void take(const Passing& tuple, const Origin& origin) = 0;

  // Null unless it is a task on this loop.
  virtual BoltTask* task() { return nullptr; }

  // Called when a tuple must queue for it.
  virtual void wake() {}

  // Tuples that were sent, and that the task has not yet taken.
  uint32_t underWay() const { return underWay_; }
  bool isReachable() const { return (obstacles_ & kUnreachable) == 0; }
  // Its loop has no time to spare.
  virtual bool isOverworked() const { return false; }

 protected:
  enum Obstacle : uint32_t {
    kUnreachable = 1,
    kOutOfCredit = 2,
    kHeldBack = 4,
    kSuspended = 8,
    kHoldsEnough = 16,
    kNotOpen = 32,
  };

  ~Inlet() = default;
  void setObstacle(Obstacle obstacle, bool present) {
    obstacles_ = present ? obstacles_ | obstacle : obstacles_ & ~obstacle;
  }

  static constexpr uint32_t kNoOutputs = 0;
  uint32_t obstacles_ = 0;
  uint32_t underWay_ = 0;
  const uint32_t* fullOutputs_ = &kNoOutputs;
};

// Where lanes end while their tuples must wait for those of an earlier epoch.
class Gate final : public Inlet {
 public:
  Gate() { setObstacle(kHeldBack, true); }
  void take(const Passing& /*tuple*/, const Origin& /*origin*/) override {}
  void wake() override { isWaitedAt = true; }

  bool isWaitedAt = false;
};

}  // namespace millrace
