#pragma once

#include <thread>
#include <vector>

#include "topology/base/file_descriptor.h"
#include "topology/transport/zmq_network.h"

namespace millrace {

// One worker's loops, each on a thread of its own. A loop obeys the commands that come over its
// channel (see proto/control.proto), and ends when the channel closes.
class Worker {
 public:
  // `addresses` is as ZmqHub takes it, and `channels` has one for each thread.
  Worker(const Topology& topology, const Layout& layout, uint32_t index,
         std::vector<std::string> addresses, std::vector<FileDescriptor> channels);

 private:
  std::unique_ptr<ZmqHub> hub_;
  // Destroying this waits for the loops to end.
  std::vector<std::jthread> threads_;
};

}  // namespace millrace
