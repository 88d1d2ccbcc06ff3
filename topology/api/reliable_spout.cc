#include "topology/api/reliable_spout.h"

namespace millrace {

void ReliableSpout::describe(Keys& keys) {
  policy_.describe(keys);
}

void ReliableSpout::prepare(const Given& given, Declaration& declaration) {
  policy_.check(given);
  declaration.stream({});
}

void ReliableSpout::open(SpoutCollector& collector) {
  collector_ = &collector;
  counts_ = &collector.counts();
  maxPending_ = collector.maxPending();
  maxPendingBytes_ = collector.maxPendingBytes();
  retries_ = Retries(policy_);
  // Any event makes the loop ask for the next tuple.
  replayTimer_ = collector.loop().timer([] {});
}

void ReliableSpout::close() {
  counts_->givenBack += counts_->pending();
}

bool ReliableSpout::nextTuple() {
  if (retries_.hasWork() && emitReplay()) return true;
  if (!retries_.admitsNew() || pending_.size() >= maxPending_ || pendingBytes_ > maxPendingBytes_) {
    return false;
  }
  const MessageId id = pending_.claim();
  Received& next = pending_[id];
  if (!poll(next)) {
    pending_.release(id);
    return false;
  }
  ++counts_->received;
  pendingBytes_ += next.message.body().size();
  if (next.unreadable.empty()) {
    emit(id);
  } else {
    Verdict verdict;
    verdict.add({Outcome::kRejected, std::move(next.unreadable), {}, collector_->componentId()});
    noteOwnFailure(verdict, recall(id));
    bury(id, verdict);
  }
  return true;
}

void ReliableSpout::ack(MessageId id) {
  ++counts_->accepted;
  accept(pending_[id].tag);
  release(id);
}

void ReliableSpout::fail(MessageId id, const Verdict& verdict) {
  const TimePoint now = collector_->loop().now();
  if (retries_.onFail(id, verdict.outcome, now) == Retries::Step::kDeadLetter) bury(id, verdict);
}

bool ReliableSpout::emitReplay() {
  const TimePoint now = collector_->loop().now();
  if (const auto id = retries_.nextReplay(now, collector_->inFlight())) {
    ++counts_->retried;
    emit(*id);
    return true;
  }
  if (const auto due = retries_.nextDue()) replayTimer_->start(*due - now);
  return false;
}

void ReliableSpout::emit(MessageId id) {
  collector_->emit(pending_[id].stream, pending_[id].message, id);
}

void ReliableSpout::bury(MessageId id, const Verdict& verdict) {
  const Received& source = pending_[id];
  const Result<> stored = deadLetter(
      source.tag,
      deadLetterOf(source.message, verdict, retries_.attemptsUsed(id), collector_->topologyName()));
  if (stored) {
    ++counts_->deadLettered;
  } else {
    ++counts_->givenBack;
    collector_->abort(stored.error().message);
  }
  release(id);
}

void ReliableSpout::release(MessageId id) {
  pendingBytes_ -= pending_[id].message.body().size();
  pending_.release(id);
  retries_.forget(id);
}

}  // namespace millrace
