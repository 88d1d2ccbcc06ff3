#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "topology/base/bytes.h"

namespace millrace {

struct StoredMessage {
  Bytes wire;
  // Its place in the queue, which it takes again when it comes back.
  uint64_t sequence = 0;
  uint32_t failedDeliveries = 0;
};

// A consumer, as its queue sees it.
class Taker {
 public:
  virtual ~Taker() = default;
  virtual bool hasRoom() const = 0;
  virtual void take(StoredMessage message) = 0;
};

// A queue of the trial broker. Its consumers take turns.
class TrialQueue {
 public:
  void push(Bytes wire) { ready_.push_back({std::move(wire), ++sequence_}); }
  void putBack(StoredMessage message);
  void add(Taker& taker) { takers_.push_back(&taker); }
  void remove(Taker& taker) { std::erase(takers_, &taker); }
  // Hands out messages until they or the room run out.
  void deliver();

  bool hasTakers() const { return !takers_.empty(); }
  const std::deque<StoredMessage>& ready() const { return ready_; }

 private:
  std::deque<StoredMessage> ready_;
  std::vector<Taker*> takers_;
  uint64_t sequence_ = 0;
  size_t turn_ = 0;
};

// All that the trial broker holds. A topic is the queues of its subscriptions, by their names.
struct TrialStore {
  std::map<std::string, TrialQueue> queues;
  std::map<std::string, std::map<std::string, TrialQueue>> topics;
  // Of messages that have not been accepted. Above the limit, producers get no credit.
  size_t bytes = 0;
  size_t mostBytes = 0;

  void push(TrialQueue& queue, const Bytes& wire) {
    bytes += wire.size();
    queue.push(wire);
  }
  void deliver();
};

}  // namespace millrace
