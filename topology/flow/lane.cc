#include "topology/flow/lane.h"

namespace millrace {
namespace {

constexpr uint32_t kDefaultCapacity = 1024;
constexpr uint64_t kCapacityInBytes = 1 << 20;

}  // namespace

Lane::Lane(LoopState& state, Inlet& inlet, const Origin& origin, uint32_t capacity,
           uint32_t& fullLanes)
    : inlet_(&inlet),
      task_(inlet.task()),
      origin_(origin),
      state_(state),
      capacity_(capacity > 0 ? capacity : kDefaultCapacity),
      fullLanes_(fullLanes) {}

void Lane::enqueue(const Passing& tuple) {
  if (!queue_) queue_.emplace();
  queue_->push_back({tuple.message, tuple.lineage, tuple.tree});
  queue_->back().message.setParsed({});
  ++tuple.tree->open;
  ++queued_.tuples;
  queued_.bytes += tuple.message.body().size();
  noteFullness();
  if (!std::exchange(isListed_, true)) state_.waitingLanes.push_back(this);
  inlet_->wake();
}

void Lane::redirect(Inlet& inlet, uint32_t room) {
  inlet_ = &inlet;
  task_ = inlet.task();
  room_ = room;
  noteFullness();
  if (queued_.tuples > 0) inlet.wake();
}

Lane::Queued Lane::pop() {
  Queued next = std::move(queue_->front());
  queue_->pop_front();
  --queued_.tuples;
  queued_.bytes -= next.message.body().size();
  return next;
}

void Lane::move() {
  while (canMove()) {
    const Queued next = pop();
    inlet_->take({next.message, next.lineage, next.tree}, origin_);
    state_.trees.release(*next.tree);
    if (state_.pace.sliceIsOver()) break;
  }
  noteFullness();
}

void Lane::discardQueued() {
  while (queued_.tuples > 0) state_.trees.release(*pop().tree);
  noteFullness();
}

void Lane::noteFullness() {
  const bool full =
      queued_.tuples >= uint64_t{capacity_} * room_ || queued_.bytes >= kCapacityInBytes * room_;
  if (std::exchange(isFull_, full) != full) fullLanes_ += full ? 1 : -1;
}

bool Lane::moveWaiting(LoopState& state) {
  bool moved = false;
  for (size_t left = state.waitingLanes.size(); left > 0; --left) {
    Lane& lane = *state.waitingLanes.front();
    state.waitingLanes.pop_front();
    // Its task may have closed, as idle, since the tuples were queued.
    if (lane.queued_.tuples > 0 && !lane.inlet_->isReady()) lane.inlet_->wake();
    moved = moved || lane.canMove();
    lane.move();
    lane.isListed_ = lane.queued_.tuples > 0;
    if (lane.isListed_) state.waitingLanes.push_back(&lane);
    if (moved && state.pace.sliceIsOver()) break;
  }
  return moved;
}

}  // namespace millrace
