#pragma once

#include <functional>
#include <map>

#include "topology/flow/lane.h"
#include "topology/transport/tuple_columns.h"

namespace millrace {

// The task that a port leads to on this loop; null if there is none.
using FindInlet = std::function<Inlet*(Port)>;

// The receiving half of a link: each ticket starts a tree here, whose end is the ticket's answer.
class Inbound final : TreeOwner {
 public:
  // Answers and credit are written to `reply`.
  Inbound(LoopState& state, proto::Frame& reply, FindInlet findInlet);

  // False if the frame makes no sense.
  bool readTuples(const proto::Frame& frame, Bytes blob);
  // Adds credit for what the tasks have taken since the last call.
  void addCredit();
  // The sender has given up on all that it sent: drop what still queues, and answer none of it.
  void forgetAll();

 private:
  struct Entrance {
    Entrance(LoopState& state, Inlet& inlet, const Origin& origin, uint32_t& fullLanes)
        : lane(state, inlet, origin, 0, fullLanes) {}
    Lane lane;
    Load uncredited;
  };

  Entrance* entranceFor(Port port);
  void treeEnded(Tree& tree) override;

  LoopState& state_;
  proto::Frame& reply_;
  FindInlet findInlet_;
  std::map<Port, Entrance> entrances_;
  // Credit is what holds the sender back, so nothing reads this.
  uint32_t fullLanes_ = 0;
  uint32_t generation_ = 0;
};

}  // namespace millrace
