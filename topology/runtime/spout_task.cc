#include "topology/runtime/spout_task.h"

#include <fmt/core.h>

#include "proto/control.pb.h"
#include "topology/base/log.h"

namespace millrace {
namespace {

// Reading the clock twice would cost more than all else that is done for a tree. So the first of
// each burst is timed, and then one in this many.
constexpr uint32_t kTimedEvery = 64;

}  // namespace

void SpoutTask::openInstance() {
  keeper_ = dynamic_cast<MessageKeeper*>(instance_.get());
  if (keeper_ != nullptr) {
    keeper_->noteOwnFailure = [this](const Verdict& verdict, const MessageKeeper::Kept& kept) {
      Failure cause = verdict.failures.front();
      cause.host = state_.host;
      ++failed_;
      record(cause, kept.message != nullptr ? kept.message->headers().messageId.view() : "", kept);
    };
  }
  spout().open(*this);
}

void SpoutTask::setActive(bool active) {
  if (!isOpen() || std::exchange(active_, active) == active) return;
  abortOnThrow([&] { active ? spout().activate() : spout().deactivate(); });
}

bool SpoutTask::poll() {
  bool any = false;
  timeNext_ = true;
  abortOnThrow([&] {
    while (active_ && outputs_.fullLanes == 0 && inFlight_ < maxPending() && spout().nextTuple()) {
      any = true;
      state_.trees.reportEnded();
      if (state_.pace.sliceIsOver()) break;
    }
  });
  if (any) state_.pace.noteSpoutEmit();
  return any;
}

void SpoutTask::emit(StreamId stream, const Message& message, MessageId id) {
  Tree& tree = state_.trees.begin(*this, id, state_.spoutEpoch);
  ++inFlight_;
  const bool timed = ++untimed_ == kTimedEvery || std::exchange(timeNext_, false);
  tree.timedWeight = timed ? std::exchange(untimed_, 0) : 0;
  tree.began = timed ? state_.pace.preciseNow() : state_.loop.now();
  const Bytes& sourceId = message.headers().messageId;
  const bool stable = !sourceId.empty();
  const uint64_t attempt = nextAttempt_++;
  if (stable) tree.sourceId = sourceId;
  const bool alone = !suspects_.empty() && suspects_.erase(id) > 0;
  Passing tuple{message, {.attempt = attempt, .stable = stable, .alone = alone}, &tree};
  if (message.body().size() > mostBodyBytes_) [[unlikely]] {
    fail(tree, tuple.lineage,
         {Outcome::kRejected, "its body is over " + wordingOf(LimitKey::kMessageBytes)});
  } else {
    send(stream, tuple, stable ? idOfText(sourceId) : TupleId{incarnation_, attempt}, 0);
  }
  message.setParsed({});
  state_.pace.noteMessage(message.body().size());
  state_.trees.release(tree);
}

void SpoutTask::treeEnded(Tree& tree) {
  --inFlight_;
  if (tree.epoch < state_.spoutEpoch) --earlierInFlight_;
  if (closed_) return;
  if (tree.timedWeight > 0) latency_.add(state_.pace.preciseNow() - tree.began, tree.timedWeight);
  abortOnThrow([&] {
    if (tree.verdict) {
      if (tree.outcome() == Outcome::kSuspect) noteSuspect(tree.token);
      noteFailure(tree);
      spout().fail(tree.token, *tree.verdict);
    } else {
      ++acked_;
      spout().ack(tree.token);
    }
  });
  tree.sourceId = {};
}

void SpoutTask::noteSuspect(MessageId id) {
  // More than can be pending means that some were never emitted again.
  if (suspects_.size() > maxPending()) suspects_.clear();
  suspects_.insert(id);
}

void SpoutTask::noteFailure(const Tree& tree) {
  const Failure& cause = tree.verdict->failures.front();
  ++(cause.timedOut ? timedOut_ : failed_);
  const auto kept = keeper_ != nullptr ? keeper_->recall(tree.token) : MessageKeeper::Kept();
  if (!record(cause, tree.sourceId, kept) || !state_.logsFailures) return;
  log::warn(fmt::format("{}: a message failed in {}: {} (more like it are only counted)",
                        definition_.id, cause.component, cause.reason));
}

bool SpoutTask::record(const Failure& cause, std::string_view id, const MessageKeeper::Kept& kept) {
  std::string scratch;
  return state_.failures.record(
      cause, {id, kept.attempt, kept.message != nullptr ? bodyText(*kept.message, scratch) : ""});
}

void SpoutTask::report(proto::TaskReport& report) const {
  Task::report(report);
  report.set_received(counts_.received);
  report.set_accepted(counts_.accepted);
  report.set_dead_lettered(counts_.deadLettered);
  report.set_given_back(counts_.givenBack);
  report.set_retried(counts_.retried);
  report.set_pending(counts_.pending());
  report.set_finished(isFinished());
  report.set_is_full(active_ && (outputs_.fullLanes > 0 || counts_.pending() >= maxPending()));
  TimePoint oldest = state_.loop.now();
  for (const Tree& tree : state_.trees.all()) {
    if (tree.open > 0 && tree.owner == this) oldest = std::min(oldest, tree.began);
  }
  report.set_oldest_pending_seconds(toSeconds(state_.loop.now() - oldest));
}

}  // namespace millrace
