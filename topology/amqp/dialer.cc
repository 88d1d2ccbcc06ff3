#include "topology/amqp/dialer.h"

#include <netdb.h>

#include <cstring>

namespace millrace::amqp {

FileDescriptor SocketAddress::openSocket() const {
  return FileDescriptor(socket(storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

Result<std::vector<SocketAddress>> lookUp(const BrokerUrl& url) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int error = getaddrinfo(url.host.c_str(), std::to_string(url.port).c_str(), &hints, &found);
  if (error != 0) return Error{gai_strerror(error)};
  std::vector<SocketAddress> addresses;
  for (const addrinfo* entry = found; entry; entry = entry->ai_next) {
    SocketAddress& address = addresses.emplace_back();
    address.size = entry->ai_addrlen;
    std::memcpy(&address.storage, entry->ai_addr, entry->ai_addrlen);
  }
  freeaddrinfo(found);
  return addresses;
}

Dialer::Dialer(EventLoop& loop, const BrokerUrl& url, Done done)
    : loop_(loop), done_(std::move(done)), deadline_(loop.timer([this] { tryNext(ETIMEDOUT); })) {
  auto lookup = std::make_shared<Lookup>();
  loop.offload([lookup, url] { *lookup = lookUp(url); },
               [this, lookup, alive = std::weak_ptr(alive_)] {
                 if (alive.expired()) return;
                 if (!*lookup) return finish(lookup->error());
                 addresses_ = **lookup;
                 tryNext(EADDRNOTAVAIL);
               });
}

void Dialer::tryNext(int lastError) {
  watch_.reset();
  for (; next_ < addresses_.size(); lastError = errno) {
    const SocketAddress& address = addresses_[next_++];
    socket_ = address.openSocket();
    if (!socket_) continue;
    if (connect(socket_.get(), address.get(), address.size) != 0 && errno != EINPROGRESS) continue;
    watch_ = loop_.watch(socket_.get(), [this](bool /*readable*/, bool /*writable*/) {
      int error = 0;
      socklen_t size = sizeof error;
      getsockopt(socket_.get(), SOL_SOCKET, SO_ERROR, &error, &size);
      error != 0 ? tryNext(error) : finish(std::move(socket_));
    });
    watch_->want(false, true);
    deadline_->start(std::chrono::seconds(5));
    return;
  }
  finish(Error{strerror(lastError)});
}

void Dialer::finish(Result<FileDescriptor> result) {
  watch_.reset();
  deadline_->cancel();
  std::exchange(done_, nullptr)(std::move(result));
}

}  // namespace millrace::amqp
