#pragma once

#include <memory>
#include <thread>
#include <vector>

#include "topology/transport/network.h"

namespace zmq {
class context_t;
}

namespace millrace {

// The CURVE key pair that all of a topology's workers share, in Z85. Empty for links in the clear.
struct LinkKeys {
  std::string publicKey;
  std::string secretKey;

  static LinkKeys generate();
};

// A network whose peers can move.
class AddressedNetwork : public Network {
 public:
  // A ZeroMQ endpoint for each loop; empty where it is not known.
  virtual void setAddresses(std::vector<std::string> addresses) = 0;
};

// ZeroMQ for the loops of one worker. It must outlive their networks. With keys, links to other
// workers are encrypted, and only a peer with the same keys is let in.
class ZmqHub {
 public:
  ZmqHub(uint32_t threads, LinkKeys keys);
  ~ZmqHub();

  // Call it on the loop's own thread. `listen` is where other workers reach the loop, if any do.
  // Throws if it can't be bound.
  std::unique_ptr<AddressedNetwork> join(LoopId self, const std::string& listen, EventLoop& loop);

 private:
  friend class ZmqNetwork;

  std::unique_ptr<zmq::context_t> context_;
  uint32_t threads_;
  LinkKeys keys_;
  std::thread doorkeeper_;
};

}  // namespace millrace
