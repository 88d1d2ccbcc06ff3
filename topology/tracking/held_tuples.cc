#include "topology/tracking/held_tuples.h"

#include <algorithm>
#include <unordered_set>

namespace millrace {
namespace {

const Origin& nowhere() {
  static const Origin kNowhere;
  return kNowhere;
}

}  // namespace

void HeldTuple::settle(const Status& status) {
  if (tuple_ == nullptr) return;
  HeldSlot& slot = *TupleAccess::slot(*std::exchange(tuple_, nullptr));
  slot.holder.settleHeld(slot, status);
}

void HeldTuple::extend() {
  HeldSlot& slot = *TupleAccess::slot(*tuple_);
  slot.holder.extendHeld(slot);
}

void HeldTuple::abandon() {
  settle(TupleAccess::answered(*tuple_) ? Status::ok()
                                        : Status::fail("the bolt dropped a tuple that it held"));
}

HeldSlot::HeldSlot(Holder& keeper)
    : holder(keeper), tuple(TupleAccess::make(message, lineage, nowhere(), nullptr)) {}

HeldSlot& HeldTuples::add(const Tuple& from, Tree* tree, TimePoint now) {
  if (free_.empty()) free_.push_back(&slots_.emplace_back(holder_));
  HeldSlot& slot = *free_.back();
  free_.pop_back();
  slot.message = from.message();
  slot.lineage = from.lineage();
  TupleAccess::copyInto(slot.tuple, from, tree, slot);
  slot.isStandIn = false;
  slot.awaitsSubTree = false;
  slot.touched = now;
  slot.olderAnswered = {};
  if (tree == nullptr) return slot;
  ++tree->open;
  slot.older = std::exchange(newest_, &slot);
  slot.newer = nullptr;
  (slot.older != nullptr ? slot.older->newer : oldest_) = &slot;
  return slot;
}

void HeldTuples::expire(HeldSlot& slot) {
  (slot.older != nullptr ? slot.older->newer : oldest_) = slot.newer;
  (slot.newer != nullptr ? slot.newer->older : newest_) = slot.older;
  trees_.release(*TupleAccess::tree(slot.tuple));
  TupleAccess::leaveTree(slot.tuple);
}

void HeldTuples::remove(HeldSlot& slot, TimePoint now) {
  if (TupleAccess::tree(slot.tuple) != nullptr) {
    if (slot.newer != nullptr) slot.newer->olderAnswered = now;
    expire(slot);
  }
  slot.message = {};
  free_.push_back(&slot);
}

std::vector<HeldSlot*> HeldTuples::stalledSince(TimePoint deadline) const {
  std::vector<HeldSlot*> stalled;
  for (HeldSlot* slot = oldest_; slot != nullptr && slot->olderAnswered <= deadline;
       slot = slot->newer) {
    if (slot->touched <= deadline && !slot->awaitsSubTree) stalled.push_back(slot);
  }
  if (stalled.empty()) return stalled;
  std::unordered_set<uint64_t> moving;
  for (const HeldSlot* slot = oldest_; slot != nullptr; slot = slot->newer) {
    if (slot->touched > deadline) moving.insert(slot->tuple.lineage().attempt);
  }
  std::erase_if(stalled, [&](const HeldSlot* slot) {
    return moving.contains(slot->tuple.lineage().attempt);
  });
  return stalled;
}

}  // namespace millrace
