#pragma once

#include <deque>
#include <map>

#include "topology/amqp/client.h"
#include "topology/api/status.h"
#include "topology/base/slots.h"

namespace millrace::amqp {

// A message, and what to change in it on its way out. See Envelope.
struct Parcel {
  Message message;
  Bytes messageId;
  Bytes duplicateId;
  int64_t timestamp = 0;
  std::optional<bool> persistent;
  bool setsDestination = true;
  // The body is the whole encoded message.
  bool raw = false;
};

// Sends messages until the broker confirms them: again after a lost connection, and after a pause
// when the broker is full. Only a refusal that is the message's own fault comes back as a failure.
class Publisher final : public Client {
 public:
  struct Options {
    // Checked at start, and kept attached.
    std::optional<Destination> home;
    // How to make it if it is a missing queue, where the broker would not by itself.
    std::optional<RabbitManagement::QueueKind> create;
    // Whether to wait, or go on, when the broker says that a topic has no subscriber.
    bool needsSubscriber = true;
    // Even a refused message is sent again.
    bool neverGivesUp = false;
  };
  // Never called from within `send`.
  using Settled = std::function<void(uint64_t token, const Status& status)>;

  Publisher(EventLoop& loop, ConnectionSettings settings, Options options, Settled settled,
            Health health);

  void send(Parcel parcel, uint64_t token) { enqueue(*home_, std::move(parcel), token); }
  void send(const Destination& destination, Parcel parcel, uint64_t token);
  void flush() override;

  size_t unsettled() const { return outgoing_.size(); }
  // Whether `Parcel::duplicateId` may be of use.
  bool detectsDuplicates() const {
    return !isReady() || connection().dialect() == Dialect::kArtemis;
  }
  // Why it should be given no more for now; empty if it can.
  std::string_view obstacle() const;

 private:
  struct Route {
    Destination destination;
    std::unique_ptr<Sender> sender;
    // In the order in which they were given.
    std::deque<uint32_t> waiting;
    size_t unconfirmed = 0;
    // How many more must be confirmed one at a time.
    size_t singly = 0;
    uint32_t pauses = 0;
    std::optional<TimePoint> pausedUntil;
    bool progressed = true;
    // Its queue may be gone, which only a new link would show.
    bool stale = false;

    bool isIdle() const { return waiting.empty() && unconfirmed == 0; }
  };
  struct Outgoing {
    Parcel parcel;
    uint64_t token = 0;
    uint64_t sequence = 0;
    Route* route = nullptr;
    bool sent = false;
  };

  void onUp() override;
  void onDown(const Fault& fault) override;
  void attachNext();
  bool makeRoomForLink();
  void attach(Route& route);
  void onEnded(Route& route, const Fault& fault);
  void rejectWaiting(Route& route, const std::string& reason);

  void enqueue(Route& route, Parcel parcel, uint64_t token);
  void sendWaiting(Route& route);
  void transmit(Route& route, uint32_t slot);
  void onOutcome(uint32_t slot, pn_disposition_t* outcome);
  void refuse(uint32_t slot, const std::string& reason, bool retryMayHelp);
  void requeue(uint32_t slot);
  void pause(Route& route, const std::string& reason);
  void settle(uint32_t slot, const Status& status);
  void tick();

  EventLoop& loop_;
  Options options_;
  Settled settled_;
  std::map<Destination, Route> routes_;
  Route* home_ = nullptr;
  // One at a time, so that a refusal that ends the session is known to be about this one.
  Route* attaching_ = nullptr;
  Slots<Outgoing> outgoing_;
  std::string head_;
  std::unique_ptr<Timer> ticker_;
  uint64_t sequence_ = 0;
  size_t bytes_ = 0;
  bool hasNew_ = false;
  bool ticking_ = false;
  bool slow_ = false;
  bool triedToCreate_ = false;
};

}  // namespace millrace::amqp
