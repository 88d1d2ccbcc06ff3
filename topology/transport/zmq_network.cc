#include "topology/transport/zmq_network.h"

#include <fmt/core.h>

#include <map>
#include <zmq.hpp>

namespace millrace {
namespace {

// Credit bounds the tuples on a link, so this is reached only by greetings to a stopped peer.
constexpr int kMostQueuedPackets = 100'000;
// Up to here, copying a blob costs less than handing it over.
constexpr size_t kLargestCopied = 4096;

struct Received final : Shared {
  zmq::message_t message;
};

std::string inProcess(LoopId loop) {
  return fmt::format("inproc://{}", loop);
}

zmq::message_t messageOf(std::string&& blob) {
  if (blob.size() <= kLargestCopied) return zmq::message_t(blob);
  auto* owned = new std::string(std::move(blob));
  return {owned->data(), owned->size(),
          [](void* /*data*/, void* text) { delete static_cast<std::string*>(text); }, owned};
}

}  // namespace

// One PULL socket takes all that comes in, and there is a PUSH socket for each peer that is used.
class ZmqNetwork final : public Network {
 public:
  ZmqNetwork(ZmqHub& hub, LoopId self, EventLoop& loop)
      : hub_(hub), self_(self), inbox_(*hub.context_, zmq::socket_type::pull) {
    inbox_.set(zmq::sockopt::linger, 0);
    inbox_.set(zmq::sockopt::rcvhwm, kMostQueuedPackets);
    bind(inProcess(self));
    if (!hub.addresses_.empty()) bind(hub.addresses_[self]);
    watch_ = loop.watch(inbox_.get(zmq::sockopt::fd), [this](bool, bool) { signalled_ = true; });
  }

  bool send(LoopId to, const std::string& frame, std::string blob) override {
    zmq::socket_t& socket = outboxFor(to);
    const auto more = zmq::send_flags::dontwait | zmq::send_flags::sndmore;
    return uninterrupted([&] { return socket.send(zmq::buffer(frame), more); }) &&
           uninterrupted([&, part = messageOf(std::move(blob))]() mutable {
             return socket.send(part, zmq::send_flags::dontwait);
           });
  }

  // ZeroMQ's descriptor signals only when the socket has been read until empty.
  std::optional<Packet> receive() override {
    Packet packet;
    bool more = false;
    signalled_ = signalled_ && receivePart(packet.frame, more);
    if (!signalled_) return std::nullopt;
    while (more && receivePart(packet.blob, more)) {
    }
    return packet;
  }

 private:
  template <class Call>
  static bool uninterrupted(Call call) {
    while (true) {
      try {
        return call().has_value();
      } catch (const zmq::error_t& error) {
        if (error.num() != EINTR) throw;
      }
    }
  }

  void bind(const std::string& address) {
    if (zmq_bind(inbox_.handle(), address.c_str()) == 0) return;
    throw std::runtime_error(fmt::format("cannot listen on {}: {}", address, zmq_strerror(errno)));
  }

  bool receivePart(Bytes& part, bool& more) {
    const auto received = makeRef<Received>();
    if (!uninterrupted([&] { return inbox_.recv(received->message, zmq::recv_flags::dontwait); })) {
      return false;
    }
    more = received->message.more();
    part = Bytes(received, received->message.to_string_view());
    return true;
  }

  zmq::socket_t& outboxFor(LoopId to) {
    const auto [entry, isNew] = outboxes_.try_emplace(to, *hub_.context_, zmq::socket_type::push);
    zmq::socket_t& socket = entry->second;
    if (!isNew) return socket;
    socket.set(zmq::sockopt::linger, 0);
    socket.set(zmq::sockopt::sndhwm, kMostQueuedPackets);
    // Sending then fails while there is no connection, which is how a dead peer is noticed at once.
    socket.set(zmq::sockopt::immediate, true);
    socket.set(zmq::sockopt::reconnect_ivl, 10);
    socket.set(zmq::sockopt::reconnect_ivl_max, 250);
    const bool sameWorker = to / hub_.threads_ == self_ / hub_.threads_;
    socket.connect(sameWorker ? inProcess(to) : hub_.addresses_[to]);
    return socket;
  }

  ZmqHub& hub_;
  LoopId self_;
  zmq::socket_t inbox_;
  std::map<LoopId, zmq::socket_t> outboxes_;
  std::unique_ptr<Watch> watch_;
  bool signalled_ = true;
};

ZmqHub::ZmqHub(const Layout& layout, std::vector<std::string> addresses)
    : context_(std::make_unique<zmq::context_t>(1, layout.threads() * (layout.loops() + 1))),
      threads_(layout.threads()),
      addresses_(std::move(addresses)) {}

ZmqHub::~ZmqHub() = default;

std::unique_ptr<Network> ZmqHub::join(LoopId self, EventLoop& loop) {
  return std::make_unique<ZmqNetwork>(*this, self, loop);
}

}  // namespace millrace
