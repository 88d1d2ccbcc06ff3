#include "topology/transport/zmq_network.h"

#include <fmt/core.h>

#include <map>
#include <zmq_addon.hpp>

#include "topology/api/limits.h"
#include "topology/base/log.h"
#include "topology/transport/hand_over.h"

namespace millrace {
namespace {

// Credit bounds the tuples on a link, so this is reached only by greetings to a stopped peer.
constexpr int kMostQueuedPackets = 100'000;
// Up to here, copying a blob costs less than handing it over.
constexpr size_t kLargestCopied = 4096;
// Beside the largest tuple, a frame may hold smaller ones, and answers with their reasons.
constexpr uint64_t kRestOfPacket = 64 << 20;
constexpr int kProbeSeconds = 5;
constexpr int kMostSockets = 65'000;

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
          [](void* data, void* text) {
            noteTakenOver(data);
            delete static_cast<std::string*>(text);
          },
          owned};
}

// Answers ZeroMQ's authentication requests (ZAP), until the context ends.
void keepDoor(zmq::socket_t requests, const std::string& allowedKey) {
  std::array<uint8_t, 32> allowed{};
  zmq_z85_decode(allowed.data(), allowedKey.c_str());
  const zmq::message_t expected(allowed.data(), allowed.size());
  constexpr size_t kIdPart = 1;
  constexpr size_t kKeyPart = 6;
  while (true) {
    try {
      const zmq::multipart_t request(requests);
      const bool known = request.size() > kKeyPart && request[kKeyPart] == expected;
      zmq::multipart_t reply;
      for (const std::string& part :
           {std::string("1.0"), request[kIdPart].to_string(), std::string(known ? "200" : "400")}) {
        reply.addstr(part);
      }
      while (reply.size() < 6) reply.addstr("");
      reply.send(requests);
    } catch (const zmq::error_t& error) {
      if (error.num() != EINTR) return;
    }
  }
}

}  // namespace

// One PULL socket takes all that comes in, and there is a PUSH socket for each peer that is used.
class ZmqNetwork final : public AddressedNetwork {
 public:
  ZmqNetwork(ZmqHub& hub, LoopId self, const std::string& listen, EventLoop& loop)
      : hub_(hub), self_(self), inbox_(*hub.context_, zmq::socket_type::pull) {
    inbox_.set(zmq::sockopt::linger, 0);
    inbox_.set(zmq::sockopt::rcvhwm, kMostQueuedPackets);
    inbox_.set(zmq::sockopt::maxmsgsize,
               static_cast<int64_t>(most(LimitKey::kFrameBytes) + kRestOfPacket));
    inbox_.set(zmq::sockopt::ipv6, listen.starts_with("tcp://["));
    // It never writes, so without probes it would keep a connection for ever that the peer gave up
    // during a partition.
    inbox_.set(zmq::sockopt::tcp_keepalive, 1);
    inbox_.set(zmq::sockopt::tcp_keepalive_idle, kProbeSeconds);
    inbox_.set(zmq::sockopt::tcp_keepalive_intvl, kProbeSeconds);
    if (!hub.keys_.secretKey.empty()) guard(loop);
    bind(inProcess(self));
    if (!listen.empty()) bind(listen);
    watch_ = loop.watch(inbox_.get(zmq::sockopt::fd), [this](bool, bool) { signalled_ = true; });
  }

  // ZeroMQ's own thread would otherwise block, reporting to a monitor that has gone.
  ~ZmqNetwork() override { zmq_socket_monitor(inbox_.handle(), nullptr, 0); }

  void setAddresses(std::vector<std::string> addresses) override {
    const std::vector<std::string> earlier = std::exchange(addresses_, std::move(addresses));
    for (LoopId loop = 0; loop < earlier.size(); ++loop) {
      if (!isInWorker(loop) && addressOf(loop) != earlier[loop]) outboxes_.erase(loop);
    }
  }

  bool send(LoopId to, const std::string& frame, std::string blob) override {
    if (!outboxes_.contains(to) && !connect(to)) return false;
    zmq::socket_t& socket = outboxes_.at(to);
    const auto more = zmq::send_flags::dontwait | zmq::send_flags::sndmore;
    return uninterrupted([&] { return socket.send(zmq::buffer(frame), more); }) &&
           uninterrupted([&, part = messageOf(std::move(blob))]() mutable {
             noteHandedOver(part.data());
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
    noteTakenOver(received->message.data());
    more = received->message.more();
    part = Bytes(received, received->message.to_string_view());
    return true;
  }

  void guard(EventLoop& loop) {
    inbox_.set(zmq::sockopt::curve_server, true);
    inbox_.set(zmq::sockopt::curve_secretkey, hub_.keys_.secretKey);
    inbox_.set(zmq::sockopt::zap_domain, "millrace");
    const std::string events = inProcess(self_) + "-refusals";
    zmq_socket_monitor(inbox_.handle(), events.c_str(),
                       ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL | ZMQ_EVENT_HANDSHAKE_FAILED_AUTH);
    refusals_ = zmq::socket_t(*hub_.context_, zmq::socket_type::pair);
    refusals_.set(zmq::sockopt::linger, 0);
    refusals_.connect(events);
    const auto report = [this, &loop](bool, bool) {
      for (zmq::multipart_t event; event.recv(refusals_, ZMQ_DONTWAIT);) {
        if (loop.now() < nextRefusalLine_) continue;
        nextRefusalLine_ = loop.now() + std::chrono::minutes(1);
        log::warn("refused a peer that does not have this topology's key");
      }
    };
    refusalWatch_ = loop.watch(refusals_.get(zmq::sockopt::fd), report);
    report(true, false);
  }

  bool isInWorker(LoopId loop) const { return loop / hub_.threads_ == self_ / hub_.threads_; }

  std::string addressOf(LoopId loop) const {
    if (isInWorker(loop)) return inProcess(loop);
    return loop < addresses_.size() ? addresses_[loop] : std::string();
  }

  bool connect(LoopId to) {
    const std::string address = addressOf(to);
    if (address.empty()) return false;
    zmq::socket_t socket(*hub_.context_, zmq::socket_type::push);
    socket.set(zmq::sockopt::linger, 0);
    socket.set(zmq::sockopt::sndhwm, kMostQueuedPackets);
    // Sending then fails while there is no connection, which is how a dead peer is noticed at once.
    socket.set(zmq::sockopt::immediate, true);
    socket.set(zmq::sockopt::reconnect_ivl, 10);
    socket.set(zmq::sockopt::reconnect_ivl_max, 250);
    socket.set(zmq::sockopt::ipv6, address.starts_with("tcp://["));
    // After a partition, TCP's own retries would take as long again to get through.
    socket.set(zmq::sockopt::tcp_maxrt, 5000);
    socket.set(zmq::sockopt::connect_timeout, 1000);
    if (!isInWorker(to) && !hub_.keys_.secretKey.empty()) {
      socket.set(zmq::sockopt::curve_serverkey, hub_.keys_.publicKey);
      socket.set(zmq::sockopt::curve_publickey, hub_.keys_.publicKey);
      socket.set(zmq::sockopt::curve_secretkey, hub_.keys_.secretKey);
    }
    if (zmq_connect(socket.handle(), address.c_str()) != 0) return false;
    outboxes_.emplace(to, std::move(socket));
    return true;
  }

  ZmqHub& hub_;
  LoopId self_;
  zmq::socket_t inbox_;
  std::map<LoopId, zmq::socket_t> outboxes_;
  std::unique_ptr<Watch> watch_;
  bool signalled_ = true;
  std::vector<std::string> addresses_;
  zmq::socket_t refusals_;
  std::unique_ptr<Watch> refusalWatch_;
  TimePoint nextRefusalLine_;
};

LinkKeys LinkKeys::generate() {
  std::array<char, 41> publicKey{};
  std::array<char, 41> secretKey{};
  if (zmq_curve_keypair(publicKey.data(), secretKey.data()) != 0) {
    throw std::runtime_error("this ZeroMQ was built without CURVE, which links between hosts need");
  }
  return {publicKey.data(), secretKey.data()};
}

ZmqHub::ZmqHub(uint32_t threads, LinkKeys keys)
    : context_(std::make_unique<zmq::context_t>(1, kMostSockets)),
      threads_(threads),
      keys_(std::move(keys)) {
  if (keys_.secretKey.empty()) return;
  zmq::socket_t requests(*context_, zmq::socket_type::rep);
  requests.set(zmq::sockopt::linger, 0);
  requests.bind("inproc://zeromq.zap.01");
  doorkeeper_ = std::thread(keepDoor, std::move(requests), keys_.publicKey);
}

ZmqHub::~ZmqHub() {
  context_->shutdown();
  if (doorkeeper_.joinable()) doorkeeper_.join();
}

std::unique_ptr<AddressedNetwork> ZmqHub::join(LoopId self, const std::string& listen,
                                               EventLoop& loop) {
  return std::make_unique<ZmqNetwork>(*this, self, listen, loop);
}

}  // namespace millrace
