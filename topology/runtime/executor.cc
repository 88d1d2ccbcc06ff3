#include "topology/runtime/executor.h"

#include <algorithm>

#include "proto/control.pb.h"
#include "topology/runtime/bolt_task.h"
#include "topology/runtime/spout_task.h"
#include "topology/transport/mesh.h"

namespace millrace {

Executor::Executor(const Topology& topology, Layout layout, EventLoop& loop, Setup setup)
    : state_{topology,
             loop,
             std::move(layout),
             setup.self,
             std::move(setup.host),
             std::move(setup.explain),
             setup.logsFailures},
      outputs_(topology.components.size()),
      sweepTimer_(loop.timer([this] { sweep(); })) {
  if (setup.network) {
    mesh_ = std::make_unique<Mesh>(state_, std::move(setup.network), [this](Port port) {
      const std::vector<Edge>& edges = state_.topology.edges;
      return port.edge < edges.size() ? localInlet(edges[port.edge].to, port.task) : nullptr;
    });
  }
  makeTasks();
  for (uint32_t edge = 0; edge < topology.edges.size(); ++edge) wire(edge);
  for (const auto& [key, bolt] : bolts_) bolt->open();
  for (const auto& spout : spouts_) spout->open();
  sweep();
}

Executor::~Executor() = default;

void Executor::makeTasks() {
  for (uint32_t component = 0; component < outputs_.size(); ++component) {
    const ComponentDefinition& definition = state_.topology.components[component];
    Outputs& outputs = outputs_[component];
    for (uint32_t task = 0; task < state_.layout.tasks(component); ++task) {
      if (state_.layout.loopOf(component, task) != state_.self) continue;
      outputs.streams.resize(definition.declaration.streams.size());
      if (definition.kind == ComponentKind::kSpout) {
        spouts_.push_back(std::make_unique<SpoutTask>(state_, component, task, outputs));
      } else {
        bolts_[{component, task}] = std::make_unique<BoltTask>(state_, component, task, outputs);
      }
    }
  }
}

void Executor::wire(uint32_t edgeNumber) {
  const Edge& edge = state_.topology.edges[edgeNumber];
  Outputs& outputs = outputs_[edge.from];
  if (outputs.streams.empty()) return;
  Outputs::Stream& stream = outputs.streams[static_cast<size_t>(edge.stream)];
  stream.isWired = true;
  stream.isDiscarded |= edge.to == Edge::kDiscard;
  if (edge.to == Edge::kDiscard) return;
  stream.isDirect |= edge.grouping.type == GroupingType::kDirect;
  std::vector<Inlet*> inlets;
  for (uint32_t task = 0; task < state_.layout.tasks(edge.to); ++task) {
    const LoopId loop = state_.layout.loopOf(edge.to, task);
    inlets.push_back(loop == state_.self ? localInlet(edge.to, task)
                                         : &mesh_->linkTo(loop).inlet({edgeNumber, task}));
  }
  stream.routes.emplace_back(state_, edge, inlets, outputs.fullLanes, outputs_[edge.to].cost);
}

Inlet* Executor::localInlet(uint32_t component, uint32_t task) {
  const auto found = bolts_.find({component, task});
  return found == bolts_.end() ? nullptr : found->second.get();
}

void Executor::turn() {
  const TimePoint idleFrom = hasWork_ ? TimePoint::max() : Clock::now();
  state_.loop.turn(!hasWork_);
  state_.pace.noteWait(idleFrom, state_.loop.now());
  state_.pace.startSlice();
  const bool unread = mesh_ && !closed_ && mesh_->receive();
  const bool cutShort = advance();
  hasWork_ = flush() || unread || cutShort;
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
    for (const auto& [key, bolt] : bolts_) {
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
  for (const auto& [key, bolt] : bolts_) bolt->flush();
  const bool answered = state_.trees.reportEnded();
  for (const auto& spout : spouts_) spout->flush();
  if (mesh_ && !closed_) mesh_->flush();
  return answered || state_.trees.hasEnded() ||
         std::ranges::any_of(state_.waitingLanes, &Lane::canMove) ||
         std::ranges::any_of(bolts_, [](const auto& entry) { return entry.second->canResume(); });
}

void Executor::sweep() {
  for (const auto& [key, bolt] : bolts_) bolt->expireStalled();
  sweepTimer_->start(
      std::min<Duration>(state_.topology.config.messageTimeout / 8, std::chrono::seconds(1)));
}

void Executor::setActive(bool active) {
  for (const auto& spout : spouts_) spout->setActive(active);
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
  for (const auto& [key, bolt] : bolts_) bolt->close();
}

bool Executor::isBusy() const {
  return std::ranges::any_of(spouts_, [](const auto& spout) { return spout->isBusy(); }) ||
         std::ranges::any_of(bolts_, [](const auto& entry) { return entry.second->isBusy(); });
}

size_t Executor::finishedSpouts() const {
  return std::ranges::count_if(spouts_, [](const auto& spout) { return spout->isFinished(); });
}

void Executor::report(proto::Report& report) const {
  for (const auto& spout : spouts_) spout->report(*report.add_tasks());
  for (const auto& [key, bolt] : bolts_) bolt->report(*report.add_tasks());
  state_.failures.report(report);
  report.set_abort_reason(state_.abortReason);
}

}  // namespace millrace
