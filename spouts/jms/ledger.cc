#include "spouts/jms/ledger.h"

#include <algorithm>

namespace millrace {
namespace {

// How long DUPS_OK_ACKNOWLEDGE waits for a batch to fill.
constexpr Duration kLazyDelay = std::chrono::milliseconds(100);

}  // namespace

using Mode = AcknowledgeMode;

bool Ledger::isOrdered() const {
  return settings_.mode != Mode::kIndividual && settings_.mode != Mode::kAuto;
}

// An id is a slot and a serial number, so that a late verdict can't reach the slot's next message.
Ledger::Entry* Ledger::find(MessageId id) {
  const auto slot = static_cast<uint32_t>(id);
  if (slot >= entries_.all().size()) return nullptr;
  Entry& entry = entries_[slot];
  return entry.id == id && entry.state != State::kFree ? &entry : nullptr;
}

MessageId Ledger::add(Message message, Delivery delivery, size_t bytes) {
  const uint32_t slot = entries_.add({std::move(message), delivery, 0, bytes, State::kReady, true});
  const MessageId id = entries_[slot].id = MessageId{++serial_} << 32 | slot;
  bytes_ += bytes;
  ++unsettled_;
  ++counts_.received;
  queue_.push_back(id);
  if (isOrdered()) arrivals_.push_back(id);
  return id;
}

void Ledger::runAlone(MessageId id) {
  Entry& entry = *find(id);
  entry.state = State::kWaiting;
  entry.queued = false;
  retries_.replayAlone(id);
}

void Ledger::condemn(MessageId id, const Verdict& verdict, uint32_t attempts) {
  bury(*find(id), verdict, attempts);
}

std::optional<MessageId> Ledger::next(TimePoint now) {
  if (const auto replay = nextReplay(now)) return replay;
  if (!retries_.admitsNew()) return std::nullopt;
  for (; !queue_.empty(); queue_.pop_front()) {
    Entry* entry = find(queue_.front());
    if (!entry || !entry->queued) continue;
    if (entry->state != State::kReady) return std::nullopt;
    queue_.pop_front();
    return launch(*entry);
  }
  return std::nullopt;
}

std::optional<MessageId> Ledger::nextReplay(TimePoint now) {
  while (const auto id = retries_.nextReplay(now, inFlight_)) {
    Entry& entry = *find(*id);
    if (!entry.queued || retries_.isRunningAlone(*id)) return launch(entry);
    entry.state = State::kReady;
  }
  return std::nullopt;
}

MessageId Ledger::launch(Entry& entry) {
  entry.state = State::kInFlight;
  entry.queued = false;
  ++inFlight_;
  if (settings_.mode == Mode::kAuto) {
    broker_.accept(std::exchange(entry.delivery, nullptr));
    --unsettled_;
  }
  return entry.id;
}

Ledger::Entry* Ledger::land(MessageId id) {
  Entry* entry = find(id);
  if (!entry || entry->state != State::kInFlight) return nullptr;
  --inFlight_;
  return entry;
}

bool Ledger::ack(MessageId id) {
  Entry* entry = land(id);
  if (!entry) return false;
  // The others keep their record until they are settled, so a recover gives no attempts back.
  const bool ranAlone = isOrdered() && retries_.isRunningAlone(id);
  if (ranAlone) retries_.forget(id);
  if (entry->queued) {
    entry->state = State::kReady;
  } else {
    finish(*entry);
  }
  // Nothing comes to fill the batch of a message that is held on its own.
  if (ranAlone && settings_.mode == Mode::kDupsOk) acceptDone();
  return true;
}

bool Ledger::fail(MessageId id, const Verdict& verdict, TimePoint now) {
  Entry* entry = land(id);
  if (!entry) return false;
  if (entry->orphaned) {
    remove(*entry);
  } else if (settings_.mode == Mode::kAuto) {
    bury(*entry, verdict, 1);
  } else if (retries_.onFail(id, verdict.outcome, now) == Retries::Step::kDeadLetter) {
    bury(*entry, verdict, retries_.attemptsUsed(id));
  } else if (paused_) {
    giveBack(*entry);
  } else {
    entry->state = State::kWaiting;
    ++counts_.retried;
    // One that is already queued belongs to a recover that is under way.
    if (isOrdered() && !entry->queued) recover();
  }
  return true;
}

MessageKeeper::Kept Ledger::recall(MessageId id) {
  const Entry* entry = find(id);
  return {entry != nullptr ? &entry->message : nullptr, retries_.attemptsUsed(id) + 1};
}

// Everything unsettled goes again, in the order in which it arrived.
void Ledger::recover() {
  if (settings_.mode == Mode::kDupsOk) acceptDone();
  doneInOrder_ = 0;
  queue_.clear();
  for (const MessageId id : arrivals_) {
    Entry& entry = *find(id);
    if (entry.deadLettered) continue;
    if (entry.state == State::kDone) entry.state = State::kReady;
    entry.queued = true;
    queue_.push_back(id);
  }
}

void Ledger::bury(Entry& entry, const Verdict& verdict, uint32_t attempts) {
  entry.state = State::kBurying;
  entry.queued = false;
  entry.deadLettered = true;
  retries_.forget(entry.id);
  broker_.bury(entry.id, entry.message, verdict, attempts);
}

void Ledger::buried(MessageId id) {
  finish(*find(id));
}

void Ledger::finish(Entry& entry) {
  if (entry.orphaned) return remove(entry);
  if (isOrdered()) {
    entry.state = State::kDone;
    if (settings_.mode == Mode::kClient) acceptDone();
    return;
  }
  if (entry.delivery) broker_.accept(entry.delivery);
  conclude(entry);
}

void Ledger::countDone() {
  while (doneInOrder_ < arrivals_.size() && find(arrivals_[doneInOrder_])->state == State::kDone) {
    ++doneInOrder_;
  }
}

void Ledger::acceptDone() {
  for (countDone(); doneInOrder_ > 0; --doneInOrder_, arrivals_.pop_front()) {
    Entry& entry = *find(arrivals_.front());
    broker_.accept(entry.delivery);
    conclude(entry);
  }
  batchDue_.reset();
}

void Ledger::commitDone() {
  std::vector<Delivery> batch;
  for (; doneInOrder_ > 0; --doneInOrder_, arrivals_.pop_front()) {
    Entry& entry = *find(arrivals_.front());
    entry.state = State::kCommitting;
    committing_.push_back(entry.id);
    batch.push_back(entry.delivery);
  }
  broker_.commit(std::move(batch));
}

void Ledger::committed() {
  for (const MessageId id : std::exchange(committing_, {})) conclude(*find(id));
}

void Ledger::flush(TimePoint now) {
  countDone();
  if (doneInOrder_ == 0) return;
  const bool full = doneInOrder_ >= settings_.batchSize || paused_;
  if (settings_.mode == Mode::kSessionTransacted) {
    if (committing_.empty() && (full || doneInOrder_ == arrivals_.size())) commitDone();
    return;
  }
  if (!batchDue_) batchDue_ = now + kLazyDelay;
  if (full || settings_.mode == Mode::kClient || now >= *batchDue_) acceptDone();
}

std::optional<TimePoint> Ledger::nextDue() const {
  const std::optional<TimePoint> replay = retries_.nextDue();
  if (replay && batchDue_) return std::min(*replay, *batchDue_);
  return replay ? replay : batchDue_;
}

void Ledger::pause() {
  paused_ = true;
  queue_.clear();
  std::vector<MessageId> unstarted;
  for (uint32_t slot = 0; slot < entries_.all().size(); ++slot) {
    Entry& entry = entries_[slot];
    entry.queued = false;
    if (entry.state == State::kReady || entry.state == State::kWaiting)
      unstarted.push_back(entry.id);
  }
  // In the order of arrival, which some brokers then keep.
  std::ranges::sort(unstarted);
  for (const MessageId id : unstarted) giveBack(*find(id));
}

void Ledger::giveBack(Entry& entry) {
  broker_.giveBack(entry.delivery);
  ++counts_.givenBack;
  std::erase(arrivals_, entry.id);
  remove(entry);
}

void Ledger::connectionLost() {
  for (uint32_t slot = 0; slot < entries_.all().size(); ++slot) {
    Entry& entry = entries_[slot];
    if (!std::exchange(entry.delivery, nullptr)) continue;
    ++counts_.givenBack;
    entry.orphaned = true;
    entry.queued = false;
    if (entry.state != State::kInFlight && entry.state != State::kBurying) remove(entry);
  }
  queue_.clear();
  arrivals_.clear();
  committing_.clear();
  doneInOrder_ = unsettled_ = 0;
  batchDue_.reset();
}

void Ledger::conclude(Entry& entry) {
  ++(entry.deadLettered ? counts_.deadLettered : counts_.accepted);
  remove(entry);
}

void Ledger::remove(Entry& entry) {
  retries_.forget(entry.id);
  bytes_ -= entry.bytes;
  if (entry.delivery) --unsettled_;
  entries_.release(static_cast<uint32_t>(entry.id));
}

}  // namespace millrace
