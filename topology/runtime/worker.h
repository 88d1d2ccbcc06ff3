#pragma once

#include <thread>
#include <vector>

#include "proto/control.pb.h"
#include "topology/base/file_descriptor.h"
#include "topology/transport/zmq_network.h"

namespace millrace {

std::string hostName();
Layout layoutOf(const Topology& topology, const proto::Size& size);

// One worker's loops, each on a thread of its own. A loop obeys the commands that come over its
// channel (see proto/control.proto), and ends when the channel closes.
class Worker {
 public:
  struct Setup {
    uint32_t index = 0;
    proto::Size size;
    // For each thread, the ZeroMQ endpoint to listen on. Empty if there will be no other worker.
    std::vector<std::string> listen;
    LinkKeys keys;
  };

  // `channels` has one for each thread.
  Worker(const Topology& topology, Setup setup, std::vector<FileDescriptor> channels);

 private:
  Setup setup_;
  std::unique_ptr<ZmqHub> hub_;
  // Destroying this waits for the loops to end.
  std::vector<std::jthread> threads_;
};

}  // namespace millrace
