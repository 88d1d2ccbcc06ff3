#pragma once

#include <list>

#include "topology/api/event_loop.h"
#include "topology/api/tuple.h"

namespace millrace {

// Tuples that wait for something with a time limit of its own, and so must not time out.
class WaitingRoom {
 public:
  struct Waiting {
    HeldTuple tuple;
    // For a pause, which ends when the tuple leaves.
    std::unique_ptr<Timer> timer;
  };
  using Seat = std::list<Waiting>::iterator;

  explicit WaitingRoom(EventLoop& loop);

  Seat enter(HeldTuple tuple);
  HeldTuple leave(Seat seat);

 private:
  void extendAll();

  std::list<Waiting> waiting_;
  std::unique_ptr<Timer> timer_;
  bool ticking_ = false;
};

}  // namespace millrace
