#pragma once

#include <deque>
#include <vector>

#include "spouts/jms/acknowledge_mode.h"
#include "topology/api/retries.h"
#include "topology/api/watchable.h"
#include "topology/base/slots.h"

struct pn_delivery_t;

namespace millrace {

// The messages that a JMS spout holds, and what its acknowledge mode does about each ack and fail.
// It does no I/O, and the clock is passed in.
class Ledger {
 public:
  using Delivery = pn_delivery_t*;

  // None of these may call back into the ledger.
  class Broker {
   public:
    virtual ~Broker() = default;
    virtual void accept(Delivery delivery) = 0;
    virtual void giveBack(Delivery delivery) = 0;
    // `committed` follows, or `connectionLost`.
    virtual void commit(std::vector<Delivery> batch) = 0;
    // `buried` follows, once the dead letter is safe.
    virtual void bury(MessageId id, const Message& message, const Verdict& verdict,
                      uint32_t attempts) = 0;
  };

  struct Settings {
    AcknowledgeMode mode = AcknowledgeMode::kIndividual;
    RetryPolicy retry;
    uint32_t batchSize = 100;
  };

  Ledger(Settings settings, Broker& broker, SourceCounts& counts)
      : settings_(settings), retries_(settings.retry), broker_(broker), counts_(counts) {}

  MessageId add(Message message, Delivery delivery, size_t bytes);
  // Either of these may follow `add`.
  void runAlone(MessageId id);
  void condemn(MessageId id, const Verdict& verdict, uint32_t attempts);

  // A message to emit now, which is then in flight.
  std::optional<MessageId> next(TimePoint now);
  const Message& message(MessageId id) { return find(id)->message; }

  // Each returns false, and does nothing, for a message that is not in flight.
  bool ack(MessageId id);
  bool fail(MessageId id, const Verdict& verdict, TimePoint now);
  MessageKeeper::Kept recall(MessageId id);
  void buried(MessageId id);
  void committed();
  // Settles the batches that are due. Call it at the end of each turn.
  void flush(TimePoint now);
  // When `next` or `flush` may have something new to do.
  std::optional<TimePoint> nextDue() const;

  // While it is paused, whatever would have to be emitted is given back.
  void pause();
  void resume() { paused_ = false; }
  // Forgets every delivery. A tree in flight runs to its end, and its verdict settles nothing.
  void connectionLost();

  // Whether finished messages wait for their batch to be settled.
  bool isSettling() const { return doneInOrder_ > 0 || !committing_.empty(); }
  size_t held() const { return entries_.size(); }
  // Those of them that the broker is waiting to hear of.
  size_t unsettled() const { return unsettled_; }
  size_t heldBytes() const { return bytes_; }

 private:
  enum class State : uint8_t { kFree, kReady, kInFlight, kWaiting, kBurying, kDone, kCommitting };
  struct Entry {
    Message message;
    // Null once the broker is no longer waiting to hear of it.
    Delivery delivery = nullptr;
    MessageId id = 0;
    size_t bytes = 0;
    State state = State::kFree;
    // It has a place in `queue_`, where it is emitted, or emitted again, in its turn.
    bool queued = false;
    bool deadLettered = false;
    // It has been counted as given back.
    bool orphaned = false;
  };

  bool isOrdered() const;
  Entry* find(MessageId id);
  std::optional<MessageId> nextReplay(TimePoint now);
  MessageId launch(Entry& entry);
  Entry* land(MessageId id);
  void bury(Entry& entry, const Verdict& verdict, uint32_t attempts);
  void finish(Entry& entry);
  void recover();
  void countDone();
  void acceptDone();
  void commitDone();
  void giveBack(Entry& entry);
  void conclude(Entry& entry);
  void remove(Entry& entry);

  Settings settings_;
  Retries retries_;
  Broker& broker_;
  SourceCounts& counts_;
  Slots<Entry> entries_;
  std::deque<MessageId> queue_;
  // In the modes that settle in order: the unsettled, oldest first, and how many of them are done.
  std::deque<MessageId> arrivals_;
  size_t doneInOrder_ = 0;
  std::optional<TimePoint> batchDue_;
  std::vector<MessageId> committing_;
  size_t inFlight_ = 0;
  size_t unsettled_ = 0;
  size_t bytes_ = 0;
  uint32_t serial_ = 0;
  bool paused_ = false;
};

}  // namespace millrace
