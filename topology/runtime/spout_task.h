#pragma once

#include "topology/api/watchable.h"
#include "topology/runtime/task.h"

namespace millrace {

// Runs one spout, and owns the roots of its trees.
class SpoutTask final : public TaskOf<SpoutCollector>, TreeOwner {
 public:
  using TaskOf::TaskOf;
  ~SpoutTask() override { instance_.reset(); }

  void setActive(bool active);
  // Says that the trees now in flight are of an earlier epoch than those to come.
  void noteNewEpoch() { earlierInFlight_ = inFlight_; }
  bool hasEarlierTrees() const { return earlierInFlight_ > 0; }
  // Asks for tuples while there is room and the time slice lasts, and says whether it got any.
  bool poll();
  // Its source has ended, and all that came from it is settled.
  bool isFinished() const { return finished_ && counts_.pending() == 0 && inFlight_ == 0; }
  void report(proto::TaskReport& report) const override;

  void emit(StreamId stream, const Message& message, MessageId id) override;
  size_t inFlight() const override { return inFlight_; }
  size_t maxPending() const override { return state_.topology.config.maxPending; }
  size_t maxPendingBytes() const override { return state_.topology.config.maxPendingBytes.bytes; }
  SourceCounts& counts() override { return counts_; }
  void finish() override { finished_ = true; }

 private:
  void openInstance() override;
  void treeEnded(Tree& tree) override;
  void noteSuspect(MessageId id);
  void noteFailure(const Tree& tree);
  // Says whether the cause is a new one.
  bool record(const Failure& cause, std::string_view id, const MessageKeeper::Kept& kept);
  Spout& spout() { return static_cast<Spout&>(*instance_); }

  MessageKeeper* keeper_ = nullptr;
  SourceCounts counts_;
  size_t inFlight_ = 0;
  size_t earlierInFlight_ = 0;
  std::set<MessageId> suspects_;
  bool active_ = false;
  bool finished_ = false;
  const uint64_t incarnation_ = randomBits();
  uint64_t nextAttempt_ = randomBits();
  uint32_t untimed_ = 0;
  bool timeNext_ = true;
  const uint64_t mostBodyBytes_ = most(LimitKey::kMessageBytes);
};

}  // namespace millrace
