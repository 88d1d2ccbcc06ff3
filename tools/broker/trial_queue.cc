#include "tools/broker/trial_queue.h"

#include <algorithm>

namespace millrace {

void TrialQueue::putBack(StoredMessage message) {
  const auto place =
      std::ranges::upper_bound(ready_, message.sequence, {}, &StoredMessage::sequence);
  ready_.insert(place, std::move(message));
}

void TrialQueue::deliver() {
  for (size_t full = 0; !ready_.empty() && full < takers_.size();) {
    Taker& taker = *takers_[turn_++ % takers_.size()];
    if (!taker.hasRoom()) {
      ++full;
      continue;
    }
    full = 0;
    taker.take(std::move(ready_.front()));
    ready_.pop_front();
  }
}

void TrialStore::deliver() {
  for (auto& [name, queue] : queues) queue.deliver();
  for (auto& [topic, subscriptions] : topics) {
    for (auto& [name, queue] : subscriptions) queue.deliver();
  }
}

}  // namespace millrace
