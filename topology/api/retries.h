#pragma once

#include <deque>
#include <map>
#include <optional>
#include <unordered_map>

#include "topology/api/spout.h"

namespace millrace {

struct RetryPolicy {
  uint32_t attempts = 5;
  Duration backoff = std::chrono::milliseconds(200);
  Duration maxBackoff = std::chrono::seconds(30);

  // Declares `attempts`, `backoff` and `maxBackoff`.
  void describe(Keys& keys);
  void check(const Given& given) const;
};

// Decides what follows a failure: a replay after a pause, a replay alone, or the dead-letter queue.
// Only a message's own failure uses up an attempt. One that may have killed a worker or spoilt a
// batch runs alone, where whatever goes wrong is its own. The clock is passed in.
class Retries {
 public:
  enum class Step { kReplay, kDeadLetter };

  explicit Retries(RetryPolicy policy = {}) : policy_(policy) {}

  // On kReplay, `nextReplay` will give the id when it is due.
  Step onFail(MessageId id, Outcome outcome, TimePoint now);
  // Schedules a message that has not failed here, at no cost to it.
  void replay(MessageId id, TimePoint now);
  void replayAlone(MessageId id);
  // Call when a message is settled or given back.
  void forget(MessageId id) {
    if (!records_.empty()) forgetRecord(id);
  }

  // A message to emit again now, given how many trees are in flight.
  std::optional<MessageId> nextReplay(TimePoint now, size_t inFlight);
  // False while a message runs alone, or waits to.
  bool admitsNew() const { return !runningAlone_ && waitingAlone_.empty(); }
  bool hasWork() const { return !records_.empty(); }
  bool isRunningAlone(MessageId id) const { return runningAlone_ == id; }
  std::optional<TimePoint> nextDue() const;
  uint32_t attemptsUsed(MessageId id) const;

 private:
  struct Record {
    uint32_t attemptsUsed = 0;
    uint32_t replays = 0;
    bool wasLost = false;
    bool alone = false;
    std::optional<std::multimap<TimePoint, MessageId>::iterator> scheduled;
  };
  void schedule(MessageId id, TimePoint due);
  void unschedule(MessageId id, Record& record);
  void forgetRecord(MessageId id);
  Duration pause(uint32_t earlierTries) const;

  RetryPolicy policy_;
  std::unordered_map<MessageId, Record> records_;
  std::multimap<TimePoint, MessageId> due_;
  std::deque<MessageId> waitingAlone_;
  std::optional<MessageId> runningAlone_;
};

// The source message, whole, with why it failed as properties: `millrace_reason`, `millrace_bolt`,
// `millrace_rule`, `millrace_host`, `millrace_items`, `millrace_attempts` and `millrace_topology`.
Message deadLetterOf(Message source, const Verdict& verdict, uint32_t attempts,
                     std::string_view topology);

}  // namespace millrace
