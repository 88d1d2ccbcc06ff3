#pragma once

#include <proton/types.h>

#include "topology/amqp/connection_settings.h"
#include "topology/amqp/destination.h"
#include "topology/amqp/fault.h"
#include "topology/api/event_loop.h"
#include "topology/base/file_descriptor.h"

struct pn_event_t;

namespace millrace::amqp {

class Dialer;
class Wire;

// A name that no other process or call will give.
std::string uniqueName(std::string_view prefix);

// A client's connection to a broker, with one session. It is made again whenever it is lost, to
// each URL in turn, with back-off.
class Connection {
 public:
  struct Handler {
    std::function<void()> onUp;
    // Also follows each failed try, and a close. Destroy every link in it. The fault's text names
    // the broker. It is never called from within another call.
    std::function<void(const Fault&)> onDown;
  };

  Connection(EventLoop& loop, ConnectionSettings settings, std::string container, Handler handler);
  ~Connection();

  // These are for while it is up.
  bool isUp() const { return state_ == State::kUp; }
  Dialect dialect() const { return dialect_; }
  bool offers(std::string_view capability) const;
  pn_session_t* session() const { return session_; }

  const BrokerUrl& url() const { return settings_.urls[urlIndex_]; }
  const std::string& user() const { return settings_.userFor(url()); }

  // Says that there is something for `flush` to write.
  void touch();
  void flush();
  // Breaks the connection off, to be made again.
  void fail(Fault fault);
  // Ends it for good, once the broker has dealt with all that was sent.
  void close();
  bool isClosing() const { return closing_; }
  bool isClosed() const { return state_ == State::kClosed; }

 private:
  enum class State { kWaiting, kOpening, kUp, kEnding, kClosed };
  void onTimer();
  void dial();
  void open(Result<FileDescriptor> socket);
  void onEvent(pn_event_t* event);
  void onRemoteOpen();
  Fault transportFault() const;
  void drop();
  Duration nextPause();

  EventLoop& loop_;
  ConnectionSettings settings_;
  std::string container_;
  Handler handler_;
  std::unique_ptr<Timer> timer_;
  std::unique_ptr<Dialer> dialer_;
  std::unique_ptr<Wire> wire_;
  pn_session_t* session_ = nullptr;
  State state_ = State::kWaiting;
  Dialect dialect_ = Dialect::kStandard;
  std::optional<Fault> fault_;
  std::optional<TimePoint> upSince_;
  size_t urlIndex_ = 0;
  uint32_t failures_ = 0;
  bool closing_ = false;
};

}  // namespace millrace::amqp
