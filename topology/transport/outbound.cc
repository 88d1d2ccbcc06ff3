#include "topology/transport/outbound.h"

#include <algorithm>

namespace millrace {
namespace {

// What may be on its way to one task. One tuple of any size always may.
constexpr Load kCredit{4096, 2 << 20};
// Large enough to make a frame's own cost small, and small enough that the peer starts early.
constexpr Load kFullFrame{1024, 192 << 10};

Verdict verdictOf(const proto::FailedTicket& failed) {
  Verdict verdict;
  for (const proto::Failure& failure : failed.failures()) {
    const uint32_t outcome =
        std::clamp(failure.outcome(), static_cast<uint32_t>(Outcome::kRejected),
                   static_cast<uint32_t>(Outcome::kFailed));
    verdict.add({static_cast<Outcome>(outcome), failure.reason(), failure.rule(),
                 failure.component(), failure.host(), failure.item(), failure.timed_out()});
  }
  verdict.failureCount = std::max(verdict.failureCount, failed.failure_count());
  return verdict;
}

}  // namespace

void Outbound::RemoteTask::take(const Passing& tuple, const Origin& origin) {
  if (outbound_.writer_.sizeOf(tuple.message) > outbound_.mostTupleBytes_) [[unlikely]] {
    return outbound_.refuseAsTooLarge(tuple, origin);
  }
  ++underWay_;
  bytesUnderWay_ += tuple.message.body().size();
  noteCredit();
  outbound_.add(tuple, port_);
}

bool Outbound::RemoteTask::credit(const Load& taken) {
  if (taken.tuples > underWay_ || taken.bytes > bytesUnderWay_) return false;
  underWay_ -= taken.tuples;
  bytesUnderWay_ -= taken.bytes;
  noteCredit();
  return true;
}

void Outbound::RemoteTask::reset(bool reachable) {
  credit({underWay_, bytesUnderWay_});
  setObstacle(kUnreachable, !reachable);
}

void Outbound::RemoteTask::noteCredit() {
  setObstacle(kOutOfCredit, underWay_ >= kCredit.tuples || bytesUnderWay_ >= kCredit.bytes);
}

Outbound::Outbound(LoopState& state, proto::Frame& frame, std::function<void()> frameIsFull)
    : state_(state), writer_(frame), frameIsFull_(std::move(frameIsFull)) {}

Inlet& Outbound::inlet(Port port) {
  const auto [entry, isNew] = tasks_.try_emplace(port, *this, port);
  if (isNew) entry->second.reset(reachable_);
  return entry->second;
}

void Outbound::add(const Passing& tuple, Port port) {
  if (tuple.tree != lastTree_) {
    lastTree_ = tuple.tree;
    lastTicket_ = tickets_.add(tuple.tree);
    ++tuple.tree->open;
  }
  writer_.add(tuple, port, lastTicket_);
  if (writer_.tuples() >= kFullFrame.tuples || writer_.blobSize() >= kFullFrame.bytes) {
    frameIsFull_();
  }
}

// The peer would close the link on it, and it would be replayed for ever.
void Outbound::refuseAsTooLarge(const Passing& tuple, const Origin& origin) const {
  tuple.tree->failures().add(
      {.outcome = Outcome::kRejected,
       .reason = "a tuple for another thread or worker is over " + wordingOf(LimitKey::kFrameBytes),
       .component = origin.component,
       .host = state_.host,
       .item = tuple.lineage.parent != 0 ? int64_t{tuple.lineage.ordinal} : -1});
}

std::string Outbound::takeBlob() {
  lastTree_ = nullptr;
  return writer_.takeBlob();
}

Tree* Outbound::closeTicket(uint32_t ticket) {
  Tree* tree = ticket < tickets_.all().size() ? tickets_[ticket] : nullptr;
  if (tree != nullptr) tickets_.release(ticket);
  return tree;
}

bool Outbound::readAnswers(const proto::Frame& frame) {
  peerIsBusy_ = frame.busy();
  for (const uint32_t ticket : frame.acked_ticket()) {
    Tree* tree = closeTicket(ticket);
    if (tree == nullptr) return false;
    state_.trees.release(*tree);
  }
  for (const proto::FailedTicket& failed : frame.failed_ticket()) {
    Tree* tree = failed.failures().empty() ? nullptr : closeTicket(failed.ticket());
    if (tree == nullptr) return false;
    tree->failures().merge(verdictOf(failed));
    state_.trees.release(*tree);
  }
  const int credits = frame.credit_edge_size();
  if (frame.credit_task_size() != credits || frame.credit_tuples_size() != credits ||
      frame.credit_bytes_size() != credits) {
    return false;
  }
  for (int index = 0; index < credits; ++index) {
    const auto task = tasks_.find({frame.credit_edge(index), frame.credit_task(index)});
    const Load taken{frame.credit_tuples(index), frame.credit_bytes(index)};
    if (task == tasks_.end() || !task->second.credit(taken)) return false;
  }
  return true;
}

void Outbound::setReachable(bool reachable) {
  if (std::exchange(reachable_, reachable) == reachable) return;
  for (auto& [port, task] : tasks_) task.reset(reachable);
}

size_t Outbound::loseAll(const Failure& failure) {
  setReachable(false);
  takeBlob();
  const Slots<Tree*> lost = std::exchange(tickets_, {});
  for (Tree* tree : lost.all()) {
    if (tree == nullptr) continue;
    tree->failures().add(failure);
    state_.trees.release(*tree);
  }
  return lost.size();
}

}  // namespace millrace
