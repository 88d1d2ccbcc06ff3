#pragma once

#include <optional>
#include <string>

#include "topology/base/bytes.h"
#include "topology/flow/layout.h"

namespace millrace {

// The two parts of a message between loops, as proto/frame.proto describes them.
struct Packet {
  Bytes frame;
  Bytes blob;
};

// How one loop reaches the others. It may lose packets, and never blocks.
class Network {
 public:
  virtual ~Network() = default;

  // False if it is known that the packet won't arrive.
  virtual bool send(LoopId to, const std::string& frame, std::string blob) = 0;
  // The loop is woken when a packet arrives, but only once this has given nothing.
  virtual std::optional<Packet> receive() = 0;
};

}  // namespace millrace
