#pragma once

#include <functional>
#include <string>

#include "topology/api/event_loop.h"
#include "topology/base/file_descriptor.h"

namespace millrace {

// Whole messages over a stream socket, between a supervisor and one of its loops.
class Channel {
 public:
  struct Handler {
    std::function<void(const std::string&)> received;
    // Called once, when the other end has gone. It may destroy the channel.
    std::function<void()> closed;
  };

  static std::pair<FileDescriptor, FileDescriptor> socketPair();

  Channel(EventLoop& loop, FileDescriptor socket, Handler handler);

  // Never blocks. What is sent to an end that has gone is dropped.
  void send(const std::string& message);
  bool isFlushed() const { return unsent_.empty(); }

 private:
  void read();
  void write();

  FileDescriptor socket_;
  Handler handler_;
  std::string unread_;
  std::string unsent_;
  std::unique_ptr<Watch> watch_;
};

}  // namespace millrace
