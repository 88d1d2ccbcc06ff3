#pragma once

#include "topology/base/slots.h"
#include "topology/runtime/task.h"
#include "topology/tracking/held_tuples.h"

namespace millrace {

// Runs one bolt: hands it tuples, and turns its emits and answers into changes to their trees.
class BoltTask final : public TaskOf<Collector>, public Inlet, Holder, TreeOwner {
 public:
  BoltTask(LoopState& state, uint32_t component, uint32_t index, Outputs& outputs);
  ~BoltTask() override;

  void take(const Passing& tuple, const Origin& origin) override;
  BoltTask* task() override { return this; }
  bool canResume() const { return (obstacles_ & kSuspended) != 0 && outputs_.fullLanes == 0; }
  void resume();
  // Fails the held tuples that have made no progress for the message timeout.
  void expireStalled();
  // However quick it has been, so that one that turns slow is soon seen to be.
  void timeNextTuple() { nextTimed_ = executed_ + 1; }
  void close() override;
  // A task that is not open opens when a tuple comes for it, unless it has been shut.
  void wake() override;
  void shut();
  // For how long it has had nothing to do, as far as the calls to this can tell.
  Duration idleFor();
  void report(proto::TaskReport& report) const override;

  void emit(StreamId stream, const Message& message, const Tuple& anchor) override;
  void emitJoined(StreamId stream, const Message& message,
                  std::span<const HeldTuple> anchors) override;
  void emitItem(StreamId stream, const Message& item, const Tuple& anchor, uint32_t ordinal,
                bool last) override;
  void emitDirect(StreamId stream, uint32_t task, const Message& message,
                  const Tuple& anchor) override;
  void forward(StreamId stream, const Message& message, const Tuple& anchor) override;
  void divert(StreamId stream, const Tuple& anchor, std::string reason, std::string rule) override;
  std::vector<Origin> inputs() const override;
  bool isWired(StreamId stream) const override;
  bool isBlocked() const override { return outputs_.fullLanes > 0; }
  uint32_t directTaskCount(StreamId stream) const override;
  void settle(const Tuple& input, const Status& status) override;
  HeldTuple hold(const Tuple& input) override;
  HeldTuple openSubTree(const Tuple& input, SubTreeFinished finished) override;
  bool shouldYield() const override;
  void suspend() override { setObstacle(kSuspended, true); }
  void limitHeld(size_t tuples) override;
  void holdBack(std::string reason) override;
  void proceed() override;

 private:
  struct SubTree {
    HeldSlot* input = nullptr;
    SubTreeFinished finished;
  };

  void openInstance() override;
  void dropInstance() override;
  void settleHeld(HeldSlot& slot, const Status& status) override;
  void extendHeld(HeldSlot& slot) override { slot.touched = state_.loop.now(); }
  void treeEnded(Tree& tree) override;

  void run(const Tuple& input);
  void execute(const Tuple& input);
  void executeTimed(const Tuple& input);
  void pass(StreamId stream, const Message& message, const Tuple& anchor, Descent descent);
  void passSlowly(size_t stream, const Message& message, const Tuple& anchor, Descent descent,
                  Lane* lane);

  void failInput(const Tuple& input, const char* reason);
  // The anchor's tree, or null if it has timed out. Using an anchor is progress.
  Tree* treeOf(const Tuple& anchor);
  HeldSlot& holdInput(const Tuple& input);
  void countHeld(int change);
  Bolt& bolt() { return static_cast<Bolt&>(*instance_); }

  uint64_t executed_ = 0;
  uint64_t nextTimed_ = 1;
  uint64_t lastTimed_ = 0;
  uint64_t late_ = 0;
  HeldTuples held_;
  size_t heldInputs_ = 0;
  size_t mostHeld_ = SIZE_MAX;
  Slots<SubTree> subTrees_;
  // The last time when it could not have got on with what it holds.
  TimePoint lastHindered_;
  TimePoint lastUsed_;
  uint64_t executedWhenLastUsed_ = 0;
  bool isShut_ = false;
};

}  // namespace millrace
