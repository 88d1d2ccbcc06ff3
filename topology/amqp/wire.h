#pragma once

#include <proton/connection_driver.h>

#include <string>

#include "topology/api/event_loop.h"
#include "topology/base/file_descriptor.h"
#include "topology/message/message.h"

namespace millrace::amqp {

// Proton keeps the buffer of each delivery for reuse, at the largest size that it ever had. So
// messages pass through it in pieces of this size, and a few large ones don't swell every buffer.
inline constexpr size_t kFrameSize = size_t{16} * 1024;
// Bounds what the broker can send that no receiver has taken, whatever credit is out.
inline constexpr size_t kSessionWindow = 512 * kFrameSize;

// Proton's protocol engine on one socket of an event loop. Both clients and the trial broker use
// it.
class Wire {
 public:
  struct Handler {
    std::function<void(pn_event_t*)> onEvent;
    // The last call, from which the Wire may be destroyed.
    std::function<void()> onEnd;
  };

  // Nothing is read or written until the first `flush`, so Proton's objects can be set up first.
  Wire(EventLoop& loop, FileDescriptor socket, Handler handler);
  Wire(const Wire&) = delete;
  Wire& operator=(const Wire&) = delete;
  ~Wire();

  pn_connection_t* connection() const { return driver_.connection; }
  pn_transport_t* transport() const { return driver_.transport; }
  // Empty unless the socket itself failed.
  const std::string& socketError() const { return socketError_; }

  // Says that there may be something to write.
  void touch() { dirty_ = true; }
  void flush() {
    if (dirty_) pump();
  }

 private:
  void read();
  void pump();
  bool write();
  void dispatch();
  void tick();
  void breakOff();

  EventLoop& loop_;
  FileDescriptor socket_;
  Handler handler_;
  pn_connection_driver_t driver_{};
  std::unique_ptr<Watch> watch_;
  std::unique_ptr<Timer> ticker_;
  std::unique_ptr<Timer> ender_;
  std::string socketError_;
  bool dirty_ = true;
  bool blocked_ = false;
};

// Hands a link's messages to Proton, a large one piece by piece as the last piece is written out.
class Feeder {
 public:
  // For a new delivery, while it is not busy. `tail` lies within what `owner` keeps.
  void start(pn_link_t* link, std::string_view head, std::string_view tail, const Message& owner);
  // Call it on each flow event of the link.
  void resume(pn_link_t* link);
  bool isBusy() const { return !rest_.empty(); }

 private:
  void feed(pn_link_t* link);

  std::string_view rest_;
  Message owner_;
};

// Gathers the frames of a link's deliveries.
class Assembler {
 public:
  // Takes what has come of the current delivery. Once it is whole, returns it with its bytes.
  pn_delivery_t* next(pn_link_t* link, Bytes& whole);

 private:
  std::string partial_;
};

}  // namespace millrace::amqp
