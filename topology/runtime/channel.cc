#include "topology/runtime/channel.h"

#include <sys/socket.h>

#include <array>
#include <cstring>
#include <system_error>

namespace millrace {

std::pair<FileDescriptor, FileDescriptor> Channel::socketPair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot make a socket");
  }
  return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

Channel::Channel(EventLoop& loop, FileDescriptor socket, Handler handler)
    : socket_(std::move(socket)),
      handler_(std::move(handler)),
      watch_(loop.watch(socket_.get(), [this](bool readable, bool writable) {
        if (writable) write();
        if (readable) read();
      })) {}

void Channel::send(const std::string& message) {
  if (!watch_) return;
  const auto size = static_cast<uint32_t>(message.size());
  unsent_.append(reinterpret_cast<const char*>(&size), sizeof size).append(message);
  write();
}

void Channel::write() {
  const ssize_t sent =
      ::send(socket_.get(), unsent_.data(), unsent_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (sent >= 0 || errno != EAGAIN) unsent_.erase(0, static_cast<size_t>(sent));
  watch_->want(true, !unsent_.empty());
}

void Channel::read() {
  std::array<char, 1 << 16> buffer;
  const ssize_t got = ::recv(socket_.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
  if (got < 0 && errno == EAGAIN) return;
  if (got <= 0) {
    watch_.reset();
    unsent_.clear();
    return std::exchange(handler_.closed, nullptr)();
  }
  unread_.append(buffer.data(), got);
  for (uint32_t size = 0; unread_.size() >= sizeof size;) {
    std::memcpy(&size, unread_.data(), sizeof size);
    if (unread_.size() - sizeof size < size) return;
    const std::string message = unread_.substr(sizeof size, size);
    unread_.erase(0, sizeof size + size);
    handler_.received(message);
  }
}

}  // namespace millrace
