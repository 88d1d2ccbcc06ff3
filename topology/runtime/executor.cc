#include "topology/runtime/executor.h"

#include <algorithm>

#include "proto/control.pb.h"
#include "topology/runtime/spout_task.h"
#include "topology/runtime/switchboard.h"
#include "topology/transport/mesh.h"

namespace millrace {
namespace {

// A task that was opened for an elastic bolt, or for a lost peer, is closed after this long unused.
constexpr Duration kIdleBeforeClosing = std::chrono::seconds(10);
constexpr Duration kLongestSweepGap = std::chrono::seconds(1);

}  // namespace

Executor::Executor(const Topology& topology, Layout layout, EventLoop& loop, Setup setup)
    : state_{topology,
             loop,
             std::move(layout),
             setup.self,
             std::move(setup.host),
             std::move(setup.explain),
             setup.logsFailures,
             Pace(setup.clocks)},
      switchboard_(std::make_unique<Switchboard>(state_, std::move(setup.network))),
      spoutLayout_(state_.layout),
      sweepTimer_(loop.timer([this] { sweep(); })) {
  openBolts();
  openSpouts();
  sweep();
}

Executor::~Executor() = default;

void Executor::openBolts() {
  for (uint32_t component = 0; component < state_.topology.components.size(); ++component) {
    if (state_.topology.components[component].kind != ComponentKind::kBolt) continue;
    for (uint32_t task = 0; task < state_.layout.leastTasks(component); ++task) {
      if (state_.layout.loopOf(component, task) == state_.self)
        switchboard_->bolt(component, task).wake();
    }
  }
}

// One that has run here before is replaced, since it may still be closing.
void Executor::openSpouts() {
  for (uint32_t component = 0; component < state_.topology.components.size(); ++component) {
    if (state_.topology.components[component].kind != ComponentKind::kSpout) break;
    for (uint32_t task = 0; task < spoutLayout_.tasks(component); ++task) {
      const auto runsIt = [&](const auto& spout) {
        return spout->component() == component && spout->index() == task && spout->isOpen();
      };
      if (spoutLayout_.loopOf(component, task) != state_.self ||
          std::ranges::any_of(spouts_, runsIt))
        continue;
      spouts_.push_back(
          std::make_unique<SpoutTask>(state_, component, task, switchboard_->outputs(component)));
      spouts_.back()->open();
    }
  }
  setActive(active_);
}

void Executor::rescale(Layout layout) {
  if (closed_ || layout.epoch() <= state_.layout.epoch()) return;
  state_.layout = std::move(layout);
  switchboard_->addEpoch();
  openBolts();
  hasWork_ = true;
}

void Executor::followEpochs() {
  if (state_.spoutEpoch < state_.layout.epoch()) {
    const bool emits = !spouts_.empty() || state_.layout.spoutLoops().contains(state_.self);
    if (emits && !switchboard_->peersKnowNewestEpoch()) return;
    state_.spoutEpoch = state_.layout.epoch();
    spoutLayout_ = state_.layout;
    for (const auto& spout : spouts_) spout->noteNewEpoch();
    openSpouts();
  }
  if (std::ranges::none_of(spouts_, &SpoutTask::hasEarlierTrees)) {
    state_.oldestEpoch = state_.spoutEpoch;
  }
}

bool Executor::isSettled() const {
  return switchboard_->isSettled();
}

void Executor::turn() {
  const TimePoint idleFrom = hasWork_ ? TimePoint::max() : state_.pace.preciseNow();
  state_.loop.turn(!hasWork_);
  state_.pace.noteWait(idleFrom, state_.loop.now());
  state_.pace.startSlice();
  Mesh* mesh = switchboard_->mesh();
  const bool unread = mesh != nullptr && !closed_ && mesh->receive();
  const bool cutShort = advance();
  hasWork_ = unread || cutShort;
  hasWork_ |= flush();
}

// Says whether it stopped for lack of time. Each kind of work gets a slice, so none can starve.
bool Executor::advance() {
  while (true) {
    bool outOfTime = false;
    const auto renewSlice = [&] {
      if (!state_.pace.sliceIsOver()) return;
      outOfTime = true;
      state_.pace.startSlice();
    };
    bool progressed = state_.trees.reportEnded();
    renewSlice();
    progressed |= Lane::moveWaiting(state_);
    for (const auto& [key, bolt] : switchboard_->bolts()) {
      if (!bolt->canResume()) continue;
      renewSlice();
      bolt->resume();
      progressed = true;
    }
    for (const auto& spout : spouts_) {
      renewSlice();
      progressed |= spout->poll();
    }
    if (!progressed) return false;
    if (outOfTime || state_.pace.sliceIsOver()) return true;
  }
}

// Says whether flushing made more work possible.
bool Executor::flush() {
  for (const auto& [key, bolt] : switchboard_->bolts()) bolt->flush();
  const bool answered = state_.trees.reportEnded();
  for (const auto& spout : spouts_) spout->flush();
  if (!closed_) {
    if (state_.oldestEpoch < state_.layout.epoch()) followEpochs();
    switchboard_->update();
    if (Mesh* mesh = switchboard_->mesh()) mesh->flush();
  }
  return answered || state_.trees.hasEnded() ||
         std::ranges::any_of(state_.waitingLanes, &Lane::canMove) ||
         std::ranges::any_of(switchboard_->bolts(),
                             [](const auto& entry) { return entry.second->canResume(); });
}

void Executor::sweep() {
  // After a stop or a long call, the answers that came in meanwhile must be read first.
  const bool wasAway =
      state_.loop.now() - std::exchange(sweptAt_, state_.loop.now()) > 2 * kLongestSweepGap;
  for (const auto& [key, bolt] : switchboard_->bolts()) {
    if (!wasAway || skippedSweep_) bolt->expireStalled();
    bolt->timeNextTuple();
    bolt->dropIfClosed();
    const bool scaledAway = bolt->index() >= state_.layout.tasks(bolt->component());
    const Duration patience = scaledAway ? Duration(1) : kIdleBeforeClosing;
    if (bolt->idleFor() >= patience && !switchboard_->needs(*bolt)) bolt->close();
  }
  for (const auto& spout : spouts_) {
    spout->dropIfClosed();
    const bool moved = !spoutLayout_.alwaysRuns(state_.self, spout->component(), spout->index());
    if (moved && spout->inFlight() == 0 && !spout->isBusy()) spout->close();
  }
  skippedSweep_ = wasAway && !skippedSweep_;
  switchboard_->shrinkCalmRoutes();
  sweepTimer_->start(
      std::min<Duration>(state_.topology.config.messageTimeout / 8, kLongestSweepGap));
}

void Executor::setActive(bool active) {
  active_ = active;
  for (const auto& spout : spouts_) {
    spout->setActive(active &&
                     spoutLayout_.alwaysRuns(state_.self, spout->component(), spout->index()));
  }
  hasWork_ = true;
}

bool Executor::isDrained() const {
  return !isBusy() &&
         std::ranges::all_of(spouts_, [](const auto& spout) { return spout->inFlight() == 0; });
}

void Executor::close() {
  if (std::exchange(closed_, true)) return;
  setActive(false);
  for (const auto& spout : spouts_) spout->close();
  for (const auto& [key, bolt] : switchboard_->bolts()) bolt->shut();
}

bool Executor::isBusy() const {
  return std::ranges::any_of(spouts_, [](const auto& spout) { return spout->isBusy(); }) ||
         std::ranges::any_of(switchboard_->bolts(),
                             [](const auto& entry) { return entry.second->isBusy(); });
}

size_t Executor::finishedSpouts() const {
  return std::ranges::count_if(spouts_, [](const auto& spout) { return spout->isFinished(); });
}

void Executor::followTaps(const proto::Command& command) {
  if (!state_.taps.follow(command)) return;
  for (const auto& spout : spouts_) spout->followTaps();
  for (const auto& [key, bolt] : switchboard_->bolts()) bolt->followTaps();
}

void Executor::report(proto::Report& report) const {
  for (const auto& spout : spouts_) spout->report(*report.add_tasks());
  for (const auto& [key, bolt] : switchboard_->bolts()) bolt->report(*report.add_tasks());
  state_.failures.report(report);
  report.set_epoch(state_.layout.epoch());
  report.set_settled(isSettled());
  report.set_paused(!active_);
  report.set_drained(isDrained());
  const Mesh* mesh = switchboard_->mesh();
  report.set_links(mesh != nullptr ? mesh->linkCount() : 0);
  report.set_abort_reason(state_.abortReason);
}

}  // namespace millrace
