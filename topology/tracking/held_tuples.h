#pragma once

#include <deque>
#include <vector>

#include "topology/base/clock.h"
#include "topology/tracking/tree.h"
#include "topology/tracking/tuple_access.h"

namespace millrace {

// The task that a held tuple's answer goes to.
class Holder {
 public:
  virtual void settleHeld(HeldSlot& slot, const Status& status) = 0;
  virtual void extendHeld(HeldSlot& slot) = 0;

 protected:
  ~Holder() = default;
};

struct HeldSlot {
  explicit HeldSlot(Holder& keeper);

  Holder& holder;
  Message message;
  Lineage lineage;
  Tuple tuple;
  // It stands for an input within a sub-tree, and is not counted as a tuple of its own.
  bool isStandIn = false;
  // It waits for a sub-tree, whose own tuples have timeouts.
  bool awaitsSubTree = false;
  TimePoint touched;
  // When a tuple that had been held for longer was last answered.
  TimePoint olderAnswered;
  HeldSlot* older = nullptr;
  HeldSlot* newer = nullptr;
};

// The tuples that one task holds, oldest first, and which of them have stopped making progress.
// The clock is passed in.
class HeldTuples {
 public:
  HeldTuples(Trees& trees, Holder& holder) : trees_(trees), holder_(holder) {}

  // Keeps `tree` open. With none, the new tuple counts as timed out already.
  HeldSlot& add(const Tuple& from, Tree* tree, TimePoint now);
  // Ends the slot's part in its tree, though the bolt still has it.
  void expire(HeldSlot& slot);
  void remove(HeldSlot& slot, TimePoint now);

  // Those with no progress since `deadline`. It is progress when the bolt touches the tuple or
  // another of the same attempt, or answers an older one, behind which this one may be waiting.
  std::vector<HeldSlot*> stalledSince(TimePoint deadline) const;

 private:
  Trees& trees_;
  Holder& holder_;
  std::deque<HeldSlot> slots_;
  std::vector<HeldSlot*> free_;
  HeldSlot* oldest_ = nullptr;
  HeldSlot* newest_ = nullptr;
};

}  // namespace millrace
