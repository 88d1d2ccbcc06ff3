#include "topology/amqp/wire.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <proton/engine.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace millrace::amqp {

using std::chrono::milliseconds;

Wire::Wire(EventLoop& loop, FileDescriptor socket, Handler handler)
    : loop_(loop), socket_(std::move(socket)), handler_(std::move(handler)) {
  if (pn_connection_driver_init(&driver_, nullptr, nullptr) != 0) throw std::bad_alloc();
  pn_transport_set_max_frame(driver_.transport, kFrameSize);
  const int on = 1;
  setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  watch_ = loop.watch(socket_.get(), [this](bool readable, bool /*writable*/) {
    touch();
    if (readable) read();
  });
  ticker_ = loop.timer([this] { tick(); });
  ender_ = loop.timer([this] { std::exchange(handler_.onEnd, [] {})(); });
}

Wire::~Wire() {
  pn_connection_driver_destroy(&driver_);
}

void Wire::breakOff() {
  socketError_ = strerror(errno);
  pn_connection_driver_close(&driver_);
}

void Wire::read() {
  // One system call takes many frames, though Proton's buffer holds only one.
  std::array<char, 8 * kFrameSize> buffer;
  dispatch();
  const ssize_t size = recv(socket_.get(), buffer.data(), buffer.size(), 0);
  if (size == 0) pn_connection_driver_close(&driver_);
  if (size < 0 && errno != EAGAIN && errno != EINTR) breakOff();
  for (ssize_t at = 0; at < size;) {
    const pn_rwbytes_t room = pn_connection_driver_read_buffer_sized(&driver_, kFrameSize);
    if (room.size == 0) {
      pn_connection_driver_read_close(&driver_);
      break;
    }
    const size_t piece = std::min<size_t>(room.size, size - at);
    std::memcpy(room.start, &buffer[at], piece);
    pn_connection_driver_read_done(&driver_, piece);
    at += piece;
    dispatch();
  }
}

void Wire::dispatch() {
  while (pn_event_t* event = pn_connection_driver_next_event(&driver_)) {
    if (pn_event_type(event) == PN_CONNECTION_REMOTE_OPEN) ticker_->start({});
    handler_.onEvent(event);
  }
}

// Returns false if the socket is full.
bool Wire::write() {
  for (;;) {
    const pn_bytes_t pending = pn_connection_driver_write_buffer(&driver_);
    if (pending.size == 0) return true;
    const ssize_t sent = send(socket_.get(), pending.start, pending.size, MSG_NOSIGNAL);
    if (sent >= 0) {
      pn_connection_driver_write_done(&driver_, sent);
    } else if (errno == EAGAIN) {
      return false;
    } else if (errno != EINTR) {
      breakOff();
    }
  }
}

void Wire::pump() {
  if (!watch_) return;
  bool blocked = false;
  do {
    dispatch();
    blocked = !write();
  } while (pn_connection_driver_has_event(&driver_));
  dirty_ = false;
  if (pn_connection_driver_read_closed(&driver_)) {
    watch_.reset();
    ender_->start({});
  } else if (blocked != std::exchange(blocked_, blocked)) {
    watch_->want(true, blocked);
  }
}

// Proton sends heartbeats, and notices silence, only when it is told the time.
void Wire::tick() {
  pn_transport_tick(driver_.transport, loop_.now().time_since_epoch() / milliseconds(1));
  touch();
  pn_millis_t shortest = 60'000;
  for (const pn_millis_t timeout : {pn_transport_get_idle_timeout(driver_.transport),
                                    pn_transport_get_remote_idle_timeout(driver_.transport)}) {
    if (timeout > 0) shortest = std::min(shortest, timeout);
  }
  ticker_->start(milliseconds(std::max(shortest / 8, 10U)));
}

void Feeder::start(pn_link_t* link, std::string_view head, std::string_view tail,
                   const Message& owner) {
  pn_link_send(link, head.data(), head.size());
  rest_ = tail;
  feed(link);
  if (isBusy()) owner_ = owner;
}

void Feeder::resume(pn_link_t* link) {
  if (!isBusy() || pn_delivery_pending(pn_link_current(link)) > 0) return;
  feed(link);
  if (!isBusy()) owner_ = {};
}

void Feeder::feed(pn_link_t* link) {
  // With its frame's own header, it fits a peer that has the same frame size.
  const std::string_view piece = rest_.substr(0, kFrameSize - 512);
  pn_link_send(link, piece.data(), piece.size());
  rest_.remove_prefix(piece.size());
  if (isBusy()) return;
  pn_delivery_t* delivery = pn_link_current(link);
  pn_link_advance(link);
  if (pn_link_snd_settle_mode(link) == PN_SND_SETTLED) pn_delivery_settle(delivery);
}

pn_delivery_t* Assembler::next(pn_link_t* link, Bytes& whole) {
  pn_delivery_t* delivery = pn_link_current(link);
  for (; delivery && pn_delivery_aborted(delivery); delivery = pn_link_current(link)) {
    partial_ = {};
    pn_delivery_settle(delivery);
  }
  if (!delivery) return nullptr;
  const size_t size = pn_delivery_pending(delivery);
  if (pn_delivery_partial(delivery)) {
    partial_.resize(partial_.size() + size);
    pn_link_recv(link, partial_.data() + partial_.size() - size, size);
    return nullptr;
  }
  char* data = nullptr;
  whole = Bytes::allocate(partial_.size() + size, data);
  pn_link_recv(link, std::ranges::copy(partial_, data).out, size);
  if (!partial_.empty()) std::string().swap(partial_);
  pn_link_advance(link);
  return delivery;
}

}  // namespace millrace::amqp
