#pragma once

#include <sys/socket.h>

#include <vector>

#include "topology/amqp/broker_url.h"
#include "topology/api/event_loop.h"
#include "topology/base/file_descriptor.h"

namespace millrace::amqp {

struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t size = 0;

  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
  FileDescriptor openSocket() const;
};

// May block.
Result<std::vector<SocketAddress>> lookUp(const BrokerUrl& url);

// Makes one TCP connection without blocking, trying each of the host's addresses in turn.
// Destroying it, even from `done`, gives up.
class Dialer {
 public:
  using Done = std::function<void(Result<FileDescriptor>)>;
  Dialer(EventLoop& loop, const BrokerUrl& url, Done done);

 private:
  using Lookup = Result<std::vector<SocketAddress>>;
  void tryNext(int lastError);
  void finish(Result<FileDescriptor> result);

  EventLoop& loop_;
  Done done_;
  std::vector<SocketAddress> addresses_;
  size_t next_ = 0;
  FileDescriptor socket_;
  std::unique_ptr<Watch> watch_;
  std::unique_ptr<Timer> deadline_;
  // Tells a lookup that ends late that nobody waits for it.
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

}  // namespace millrace::amqp
