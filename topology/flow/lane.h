#pragma once

#include <deque>
#include <optional>

#include "topology/flow/inlet.h"
#include "topology/flow/loop_state.h"

namespace millrace {

struct Load {
  uint64_t tuples = 0;
  uint64_t bytes = 0;
};

// One edge's way to one task. A tuple goes straight through if the task is ready, and else queues.
// A full lane still takes tuples, so that nothing can deadlock, but its senders get no more input.
class Lane {
 public:
  // While it is full it adds one to `fullLanes`. A `capacity` of 0 is the default.
  Lane(LoopState& state, Inlet& inlet, const Origin& origin, uint32_t capacity,
       uint32_t& fullLanes);
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;

  bool isClear() const { return queued_.tuples == 0 && inlet_->isReady(); }
  void push(const Passing& tuple) { isClear() ? inlet_->take(tuple, origin_) : enqueue(tuple); }
  void enqueue(const Passing& tuple);

  // What is queued goes there too. The lane then holds `room` times its capacity.
  void redirect(Inlet& inlet, uint32_t room = 1);
  // Nothing refers to it, so it may be destroyed.
  bool isUnused() const { return !isListed_; }

  bool canMove() const { return queued_.tuples > 0 && inlet_->isReady(); }
  // Hands on queued tuples while the inlet is ready and the time slice lasts.
  void move();
  // Forgets what is queued, as if it were done.
  void discardQueued();

  const Inlet& inlet() const { return *inlet_; }
  // Null unless it ends at a task on this loop.
  BoltTask* task() const { return task_; }
  const Origin& origin() const { return origin_; }
  const Load& queued() const { return queued_; }
  uint64_t backlog() const { return queued_.tuples + inlet_->underWay(); }

  // Serves each waiting lane of the loop once, and says whether any tuple moved.
  static bool moveWaiting(LoopState& state);

 private:
  struct Queued {
    Message message;
    Lineage lineage;
    Tree* tree;
  };
  Queued pop();
  void noteFullness();

  Inlet* inlet_;
  BoltTask* task_;
  Load queued_;
  const Origin& origin_;
  LoopState& state_;
  // Made on first use, since most lanes never queue.
  std::optional<std::deque<Queued>> queue_;
  uint32_t capacity_;
  uint32_t room_ = 1;
  uint32_t& fullLanes_;
  bool isFull_ = false;
  bool isListed_ = false;
};

}  // namespace millrace
