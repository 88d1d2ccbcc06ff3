#include "topology/runtime/bolt_task.h"

#include <fmt/core.h>

#include <algorithm>

#include "proto/control.pb.h"
#include "topology/api/watchable.h"

namespace millrace {
namespace {

// Keeps a sub-tree's id apart from those of emits.
constexpr uint64_t kSubTreeSalt = 1;

// A bolt is timed about once in this much of its work, so that timing costs it under 1 %.
constexpr Duration kWorkBetweenTimings = std::chrono::microseconds(300);
// The bolts that it calls are then timed too, which adds this for each of their tuples.
constexpr Duration kWorkForEachNested = std::chrono::microseconds(10);
constexpr int64_t kMostUntimed = 4096;

}  // namespace

BoltTask::BoltTask(LoopState& state, uint32_t component, uint32_t index, Outputs& outputs)
    : TaskOf(state, component, index, outputs), held_(state.trees, *this) {
  fullOutputs_ = &outputs.fullLanes;
  setObstacle(kNotOpen, true);
}

BoltTask::~BoltTask() {
  dropInstance();
}

// Both of these may own held tuples, which answer to this task as they go.
void BoltTask::dropInstance() {
  subTrees_ = {};
  instance_.reset();
  setObstacle(kHeldBack, false);
}

void BoltTask::openInstance() {
  lastUsed_ = state_.loop.now();
  bolt().open(*this);
  setObstacle(kNotOpen, false);
}

void BoltTask::close() {
  setObstacle(kNotOpen, true);
  setObstacle(kSuspended, false);
  Task::close();
}

void BoltTask::shut() {
  isShut_ = true;
  close();
}

void BoltTask::wake() {
  if (isOpen() || isShut_ || !state_.abortReason.empty()) return;
  dropInstance();
  open();
}

Duration BoltTask::idleFor() {
  const bool used = std::exchange(executedWhenLastUsed_, executed_) != executed_;
  if (used || heldInputs_ > 0 || !isReady() || isBusy()) lastUsed_ = state_.loop.now();
  return state_.loop.now() - lastUsed_;
}

void BoltTask::take(const Passing& tuple, const Origin& origin) {
  run(TupleAccess::make(tuple.message, tuple.lineage, origin, tuple.tree));
}

[[gnu::always_inline]] inline void BoltTask::run(const Tuple& input) {
  if (++executed_ == nextTimed_ || state_.nestedWork != nullptr) [[unlikely]] {
    return executeTimed(input);
  }
  execute(input);
}

[[gnu::always_inline]] inline void BoltTask::execute(const Tuple& input) {
  try {
    bolt().execute(input, *this);
    if (!TupleAccess::answered(input)) [[unlikely]] {
      failInput(input, "the bolt neither answered the tuple nor held it");
    }
  } catch (const std::exception& error) {
    failInput(input, error.what());
  } catch (...) {
    failInput(input, "the bolt threw something that is no std::exception");
  }
}

void BoltTask::executeTimed(const Tuple& input) {
  NestedWork nested;
  NestedWork* const outer = std::exchange(state_.nestedWork, &nested);
  const TimePoint began = state_.pace.preciseNow();
  execute(input);
  const Duration whole = std::max(state_.pace.preciseNow() - began, Duration(1));
  state_.nestedWork = outer;
  if (outer != nullptr) *outer = {outer->time + whole, outer->tuples + nested.tuples + 1};
  if (executed_ != nextTimed_) return;
  latency_.add(whole - nested.time, executed_ - std::exchange(lastTimed_, executed_));
  outputs_.cost += (whole - outputs_.cost) / 4;
  // The gap only doubles, so that one quick tuple can't hide the many slow ones after it.
  const auto mostSoFar = static_cast<int64_t>(std::min<uint64_t>(executed_, kMostUntimed));
  const Duration usual = std::max(whole, outputs_.cost);
  const Duration gap = kWorkBetweenTimings + nested.tuples * kWorkForEachNested;
  nextTimed_ = executed_ + std::clamp<int64_t>(gap / usual, 1, mostSoFar);
}

[[gnu::noinline]] void BoltTask::failInput(const Tuple& input, const char* reason) {
  if (!TupleAccess::answered(input)) return settle(input, Status::fail(reason));
  // What the bolt had still to do is undone, whatever it said before it threw.
  fail(*TupleAccess::tree(input), input.lineage(), {Outcome::kFailed, reason});
}

void BoltTask::resume() {
  abortOnThrow([this] {
    if (bolt().resume(*this)) setObstacle(kSuspended, false);
  });
  lastHindered_ = state_.loop.now();
}

inline Tree* BoltTask::treeOf(const Tuple& anchor) {
  if (HeldSlot* slot = TupleAccess::slot(anchor)) [[unlikely]] {
    extendHeld(*slot);
  }
  return TupleAccess::tree(anchor);
}

[[gnu::always_inline]] inline void BoltTask::pass(StreamId stream, const Message& message,
                                                  const Tuple& anchor, Descent descent) {
  const auto index = static_cast<size_t>(stream);
  Route* route = outputs_.streams.at(index).plainRoute();
  Tree* tree = treeOf(anchor);
  if (tree == nullptr) return;
  Lane* lane = route != nullptr ? route->laneFor(message) : nullptr;
  if (lane == nullptr || lane->task() == nullptr || !lane->isClear()) [[unlikely]] {
    return passSlowly(index, message, anchor, descent, lane);
  }
  ++emitted_[index];
  lane->task()->run(
      TupleAccess::makeChild(message, anchor, descent, route->salt(), lane->origin(), tree));
}

// `lane` is the one that the stream's plain route has chosen already, if any.
[[gnu::noinline]] void BoltTask::passSlowly(size_t stream, const Message& message,
                                            const Tuple& anchor, Descent descent, Lane* lane) {
  const Lineage& from = anchor.lineage();
  Passing tuple{message, descend(from, descent), TupleAccess::tree(anchor)};
  if (lane == nullptr)
    return send(static_cast<StreamId>(stream), tuple, from.id, idOrdinal(descent));
  ++emitted_[stream];
  outputs_.streams[stream].soleRoute->sendOn(*lane, tuple, from.id, idOrdinal(descent));
}

void BoltTask::emit(StreamId stream, const Message& message, const Tuple& anchor) {
  pass(stream, message, anchor, {TupleAccess::nextOrdinal(anchor), Descent::Kind::kEmitted});
}

void BoltTask::forward(StreamId stream, const Message& message, const Tuple& anchor) {
  pass(stream, message, anchor, {TupleAccess::nextOrdinal(anchor), Descent::Kind::kForwarded});
}

void BoltTask::emitItem(StreamId stream, const Message& item, const Tuple& anchor, uint32_t ordinal,
                        bool last) {
  pass(stream, item, anchor, {ordinal, last ? Descent::Kind::kLastItem : Descent::Kind::kItem});
}

void BoltTask::emitJoined(StreamId stream, const Message& message,
                          std::span<const HeldTuple> anchors) {
  for (const HeldTuple& anchor : anchors) treeOf(*anchor);
  Passing tuple{message, {}, nullptr};
  tuple.tree = anchors.empty() ? state_.joins.beginUntracked(state_.spoutEpoch, tuple.lineage)
                               : state_.joins.begin(anchors, tuple.lineage);
  if (tuple.tree == nullptr) return;
  send(stream, tuple, tuple.lineage.id, 0);
  state_.trees.release(*tuple.tree);
}

void BoltTask::emitDirect(StreamId stream, uint32_t task, const Message& message,
                          const Tuple& anchor) {
  Passing tuple{message, descend(anchor.lineage(), {}), treeOf(anchor)};
  if (tuple.tree == nullptr) return;
  if (task >= directTaskCount(stream)) {
    return fail(*tuple.tree, tuple.lineage,
                {Outcome::kRejected, fmt::format("the stream has {} direct tasks, and no task {}",
                                                 directTaskCount(stream), task)});
  }
  const uint32_t ordinal = TupleAccess::nextOrdinal(anchor);
  if (!state_.taps.isEmpty()) offerToTaps(static_cast<size_t>(stream), message);
  ++emitted_[static_cast<size_t>(stream)];
  for (Route& route : outputs_.routes(static_cast<size_t>(stream), tuple.tree->epoch)) {
    route.isDirect() ? route.sendDirect(task, tuple, anchor.lineage().id, ordinal)
                     : route.send(tuple, anchor.lineage().id, ordinal);
  }
}

void BoltTask::divert(StreamId stream, const Tuple& anchor, std::string reason, std::string rule) {
  if (isWired(stream)) {
    Message marked = anchor.message();
    marked.editHeaders().failure = Bytes::adopt(std::move(reason));
    forward(stream, marked, anchor);
  } else if (Tree* tree = treeOf(anchor)) {
    offerToTaps(static_cast<size_t>(stream), anchor.message());
    ++emitted_[static_cast<size_t>(stream)];
    fail(*tree, anchor.lineage(), {Outcome::kRejected, std::move(reason), std::move(rule)});
  }
}

std::vector<Origin> BoltTask::inputs() const {
  std::vector<Origin> origins;
  for (const Edge& edge : state_.topology.edges) {
    if (edge.to == component_) origins.push_back(edge.origin);
  }
  return origins;
}

bool BoltTask::isWired(StreamId stream) const {
  return outputs_.streams.at(static_cast<size_t>(stream)).isWired;
}

uint32_t BoltTask::directTaskCount(StreamId stream) const {
  uint32_t fewest = UINT32_MAX;
  for (const Route& route : outputs_.routes(static_cast<size_t>(stream), state_.layout.epoch())) {
    if (route.isDirect()) fewest = std::min(fewest, route.taskCount());
  }
  return fewest == UINT32_MAX ? 0 : fewest;
}

void BoltTask::settle(const Tuple& input, const Status& status) {
  const HeldSlot* slot = TupleAccess::slot(input);
  const bool counts =
      !std::exchange(TupleAccess::answered(input), true) && (slot == nullptr || !slot->isStandIn);
  Tree* tree = TupleAccess::tree(input);
  if (counts) ++(tree == nullptr ? late_ : status.isOk() ? acked_ : failed_);
  if (!status.isOk() && tree != nullptr) fail(*tree, input.lineage(), status.failure());
}

HeldSlot& BoltTask::holdInput(const Tuple& input) {
  TupleAccess::answered(input) = true;
  HeldSlot& slot = held_.add(input, TupleAccess::tree(input), state_.loop.now());
  slot.message.setParsed({});
  const HeldSlot* earlier = TupleAccess::slot(input);
  slot.isStandIn = earlier != nullptr && earlier->isStandIn;
  if (!slot.isStandIn && TupleAccess::tree(input) != nullptr) countHeld(1);
  return slot;
}

HeldTuple BoltTask::hold(const Tuple& input) {
  return TupleAccess::handleOf(holdInput(input).tuple);
}

void BoltTask::settleHeld(HeldSlot& slot, const Status& status) {
  settle(slot.tuple, status);
  if (!slot.isStandIn && TupleAccess::tree(slot.tuple) != nullptr) countHeld(-1);
  held_.remove(slot, state_.loop.now());
}

HeldTuple BoltTask::openSubTree(const Tuple& input, SubTreeFinished finished) {
  const TupleId id = childId(input.lineage().id, kSubTreeSalt, TupleAccess::nextOrdinal(input));
  HeldSlot& waiting = holdInput(input);
  waiting.awaitsSubTree = true;
  const Tree* parent = TupleAccess::tree(input);
  const bool timedOut = parent == nullptr;
  Tree& tree = state_.trees.begin(*this, subTrees_.add({&waiting, std::move(finished)}),
                                  timedOut ? 0 : parent->epoch);
  HeldSlot& standIn = held_.add(input, timedOut ? nullptr : &tree, state_.loop.now());
  state_.trees.release(tree);
  standIn.isStandIn = true;
  standIn.lineage.id = id;
  return TupleAccess::handleOf(standIn.tuple);
}

void BoltTask::treeEnded(Tree& tree) {
  if (closed_) return;
  const SubTree ended = std::move(subTrees_[tree.token]);
  subTrees_.release(tree.token);
  HeldSlot& input = *ended.input;
  input.awaitsSubTree = false;
  Tree* parent = treeOf(input.tuple);
  if (parent != nullptr && tree.verdict) parent->failures().merge(*tree.verdict);
  try {
    ended.finished(TupleAccess::handleOf(input.tuple), tree.outcome());
  } catch (const std::exception& error) {
    // Trees end only between calls, so the parent is still this message's.
    if (parent != nullptr) fail(*parent, {}, {Outcome::kFailed, error.what()});
  }
}

bool BoltTask::shouldYield() const {
  return outputs_.fullLanes > 0 || state_.pace.sliceIsOver();
}

void BoltTask::limitHeld(size_t tuples) {
  mostHeld_ = std::max<size_t>(tuples, 1);
  countHeld(0);
}

void BoltTask::countHeld(int change) {
  heldInputs_ += change;
  setObstacle(kHoldsEnough, heldInputs_ >= mostHeld_);
}

void BoltTask::holdBack(std::string reason) {
  TaskOf::holdBack(std::move(reason));
  setObstacle(kHeldBack, true);
}

void BoltTask::proceed() {
  if (isHeldBack()) lastHindered_ = state_.loop.now();
  TaskOf::proceed();
  setObstacle(kHeldBack, false);
}

void BoltTask::expireStalled() {
  const TimePoint now = state_.loop.now();
  if (isHeldBack() || outputs_.fullLanes > 0) lastHindered_ = now;
  const Duration timeout = state_.topology.config.messageTimeout;
  if (now - lastHindered_ < timeout) return;
  for (HeldSlot* slot : held_.stalledSince(now - timeout)) {
    fail(*TupleAccess::tree(slot->tuple), slot->tuple.lineage(),
         {.reason = fmt::format("timed out: held for {:g} s with no progress", toSeconds(timeout)),
          .timedOut = true});
    ++timedOut_;
    if (!slot->isStandIn) countHeld(-1);
    held_.expire(*slot);
  }
}

void BoltTask::report(proto::TaskReport& report) const {
  Task::report(report);
  report.set_executed(executed_);
  report.set_acked(acked_ + promptAcks_);
  report.set_late(late_);
  report.set_pending(heldInputs_);
  const auto* queueing = dynamic_cast<const Queueing*>(instance_.get());
  const bool takesNone = (obstacles_ & (kHeldBack | kHoldsEnough)) != 0;
  report.set_is_full((takesNone || (queueing && queueing->hasQueue())) && outputs_.fullLanes == 0);
}

}  // namespace millrace
