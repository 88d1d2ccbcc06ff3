#include "topology/amqp/connection.h"

#include <fmt/core.h>
#include <proton/engine.h>
#include <proton/sasl.h>

#include <random>

#include "topology/amqp/dialer.h"
#include "topology/amqp/link.h"
#include "topology/amqp/proton_data.h"
#include "topology/amqp/security.h"
#include "topology/amqp/wire.h"
#include "topology/message/amqp_values.h"

namespace millrace::amqp {
namespace {

using namespace std::chrono_literals;

constexpr Duration kOpenLimit = 20s;
constexpr Duration kCloseLimit = 5s;
// Proton asks the broker for half of it, and RabbitMQ refuses to be asked for less than a second.
constexpr Duration kShortestHeartbeat = 2s;
constexpr Duration kFirstPause = 100ms;
// A connection that lasts this long starts the back-off afresh.
constexpr Duration kSteady = 5s;

}  // namespace

std::string uniqueName(std::string_view prefix) {
  std::random_device random;
  return fmt::format("{}-{:08x}{:08x}", prefix, random(), random());
}

Connection::Connection(EventLoop& loop, ConnectionSettings settings, std::string container,
                       Handler handler)
    : loop_(loop),
      settings_(std::move(settings)),
      container_(std::move(container)),
      handler_(std::move(handler)),
      timer_(loop.timer([this] { onTimer(); })) {
  dial();
}

Connection::~Connection() = default;

bool Connection::offers(std::string_view capability) const {
  return hasSymbol(pn_connection_remote_offered_capabilities(wire_->connection()), capability);
}

void Connection::touch() {
  wire_->touch();
}

void Connection::flush() {
  if (wire_) wire_->flush();
}

void Connection::onTimer() {
  if (state_ == State::kWaiting) return dial();
  if (!fault_) {
    fault_ =
        Fault{.text = url().secure && wire_ ? "it did not answer in time; is that its TLS port?"
                                            : "it did not answer in time"};
  }
  drop();
}

void Connection::dial() {
  state_ = State::kOpening;
  timer_->start(kOpenLimit);
  dialer_ = std::make_unique<Dialer>(
      loop_, url(), [this](Result<FileDescriptor> socket) { open(std::move(socket)); });
}

void Connection::open(Result<FileDescriptor> socket) {
  dialer_.reset();
  if (!socket) return fail({.text = socket.error().message});
  wire_ = std::make_unique<Wire>(
      loop_, *std::move(socket),
      Wire::Handler{[this](pn_event_t* event) { onEvent(event); }, [this] { drop(); }});
  pn_connection_t* connection = wire_->connection();
  if (const Result<> secured = secure(connection, wire_->transport(), settings_, url()); !secured) {
    wire_.reset();
    return fail({kUnauthorized, secured.error().message});
  }
  pn_transport_set_idle_timeout(wire_->transport(),
                                std::max(settings_.heartbeat, kShortestHeartbeat) / 1ms);
  pn_connection_set_container(connection, container_.c_str());
  pn_connection_open(connection);
  session_ = pn_session(connection);
  pn_session_set_incoming_capacity(session_, kSessionWindow);
  pn_session_open(session_);
}

void Connection::onEvent(pn_event_t* event) {
  switch (pn_event_type(event)) {
    case PN_DELIVERY:
    case PN_LINK_FLOW:
    case PN_LINK_REMOTE_OPEN:
    case PN_LINK_REMOTE_DETACH:
    case PN_LINK_REMOTE_CLOSE:
      if (isUp()) Link::dispatch(event);
      break;
    case PN_SESSION_REMOTE_OPEN:
      if (state_ == State::kOpening) onRemoteOpen();
      break;
    case PN_SESSION_REMOTE_CLOSE:
      if (closing_) {
        pn_connection_close(wire_->connection());
      } else {
        Fault fault = faultOf(pn_session_remote_condition(session_), "it ended the session");
        fault.partial = true;
        fail(std::move(fault));
      }
      break;
    case PN_CONNECTION_REMOTE_CLOSE:
      fail(
          faultOf(pn_connection_remote_condition(wire_->connection()), "it closed the connection"));
      break;
    default: break;
  }
}

void Connection::onRemoteOpen() {
  const Bytes encoded =
      Bytes::adopt(encodedFrom(pn_connection_remote_properties(wire_->connection())));
  const Entries properties = readEntries(Reader(encoded).nextOrNull(), encoded);
  const Value* product = findEntry(properties, "product");
  std::string scratch;
  dialect_ = dialectOf(product ? product->text(scratch) : "");
  state_ = State::kUp;
  upSince_ = loop_.now();
  timer_->cancel();
  handler_.onUp();
}

void Connection::fail(Fault fault) {
  if (fault_ || state_ == State::kWaiting || state_ == State::kClosed) return;
  fault_ = std::move(fault);
  state_ = State::kEnding;
  timer_->start({});
  if (!wire_) return;
  pn_connection_close(wire_->connection());
  touch();
}

void Connection::close() {
  if (std::exchange(closing_, true)) return;
  const bool orderly = isUp();
  state_ = State::kEnding;
  timer_->start(orderly ? kCloseLimit : Duration());
  dialer_.reset();
  if (!orderly) return;
  // The answer to this shows that the broker has read every disposition.
  pn_session_close(session_);
  touch();
}

Fault Connection::transportFault() const {
  Fault fault = faultOf(pn_transport_condition(wire_->transport()), "it closed the connection");
  const auto says = [&](std::string_view part) {
    return fault.text.find(part) != std::string::npos;
  };
  if (fault.condition == kUnauthorized) {
    if (!user().empty()) {
      fault.text = fmt::format("it refused the password of the user \"{}\"", user());
    } else if (!settings_.tls.certificate.empty()) {
      fault.text = "it did not accept the client certificate as a sign-in (SASL EXTERNAL)";
    } else {
      fault.text = "it wants a user and a password";
    }
  } else if (says("certificate verify failed")) {
    fault = {kUnauthorized,
             "its certificate has expired, is for another host name, or is from an authority "
             "that is not trusted (see tls.ca and tls.serverName)"};
  } else if (says("SSL") && says("wrong version number")) {
    fault = {kUnauthorized, "it does not speak TLS on that port"};
  } else if (says("SSL") && says("alert")) {
    fault = {kUnauthorized,
             "it refused the TLS handshake or the client certificate: " + fault.text};
  } else if (state_ == State::kOpening && !url().virtualHost.empty() &&
             pn_sasl_outcome(pn_sasl(wire_->transport())) == PN_SASL_OK) {
    // RabbitMQ gives no reason.
    fault.text = fmt::format(
        "it hung up when asked for the virtual host \"{}\", which may not exist or be open to this "
        "user",
        url().virtualHost);
  } else if (!wire_->socketError().empty()) {
    fault.text = wire_->socketError();
  } else if (says("aborted") || says("unexpected eof")) {
    fault.text = "it closed the connection";
  } else if (says("idle-timeout")) {
    fault.text = "it has been silent for longer than the heartbeat";
  }
  return fault;
}

void Connection::drop() {
  Fault fault = fault_ ? *fault_ : transportFault();
  fault_.reset();
  fault.text = fmt::format("broker {}: {}", url().address(), fault.text);
  state_ = State::kWaiting;
  timer_->cancel();
  handler_.onDown(fault);
  dialer_.reset();
  wire_.reset();
  session_ = nullptr;
  if (closing_) {
    state_ = State::kClosed;
    timer_->cancel();
  } else {
    timer_->start(nextPause());
  }
}

Duration Connection::nextPause() {
  if (upSince_ && loop_.now() - *upSince_ >= kSteady) failures_ = 0;
  upSince_.reset();
  urlIndex_ = (urlIndex_ + 1) % settings_.urls.size();
  if (++failures_ % settings_.urls.size() != 0) return {};
  const size_t rounds = std::min<size_t>(failures_ / settings_.urls.size() - 1, 16);
  const Duration pause = std::min(kFirstPause * (1 << rounds), settings_.maxReconnectDelay);
  // Jitter, so that the workers of a cluster do not all come back at once.
  std::random_device random;
  return Duration(std::uniform_int_distribution(pause.count() / 2, pause.count())(random));
}

}  // namespace millrace::amqp
