#include "bolts/action/waiting_room.h"

namespace millrace {

WaitingRoom::WaitingRoom(EventLoop& loop) : timer_(loop.timer([this] { extendAll(); })) {}

WaitingRoom::Seat WaitingRoom::enter(HeldTuple tuple) {
  if (!std::exchange(ticking_, true)) timer_->start(HeldTuple::kExtendEvery);
  return waiting_.insert(waiting_.end(), {std::move(tuple)});
}

HeldTuple WaitingRoom::leave(Seat seat) {
  HeldTuple tuple = std::move(seat->tuple);
  waiting_.erase(seat);
  return tuple;
}

void WaitingRoom::extendAll() {
  for (Waiting& each : waiting_) each.tuple.extend();
  ticking_ = !waiting_.empty();
  if (ticking_) timer_->start(HeldTuple::kExtendEvery);
}

}  // namespace millrace
