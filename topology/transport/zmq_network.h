#pragma once

#include <memory>
#include <vector>

#include "topology/transport/network.h"

namespace zmq {
class context_t;
}

namespace millrace {

// ZeroMQ for the loops of one worker. It must outlive their networks.
class ZmqHub {
 public:
  // `addresses` has a ZeroMQ endpoint for each loop. With a single worker it may be empty.
  ZmqHub(const Layout& layout, std::vector<std::string> addresses);
  ~ZmqHub();

  // Call it on the loop's own thread. Throws if the loop's address can't be bound.
  std::unique_ptr<Network> join(LoopId self, EventLoop& loop);

 private:
  friend class ZmqNetwork;

  std::unique_ptr<zmq::context_t> context_;
  uint32_t threads_;
  std::vector<std::string> addresses_;
};

}  // namespace millrace
