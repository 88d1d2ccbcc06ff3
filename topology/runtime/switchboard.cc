#include "topology/runtime/switchboard.h"

#include <algorithm>

#include "topology/transport/mesh.h"

namespace millrace {
namespace {

// An old tree may itself be waiting for new tuples, as in an aggregate, so a gate can't stay shut.
constexpr Duration kLongestWaitAtGate = std::chrono::seconds(5);
// If a gated lane stopped its senders at once, it would stop the old tuples that it waits for too.
constexpr uint32_t kRoomAtGate = 64;

}  // namespace

Switchboard::Switchboard(LoopState& state, std::unique_ptr<Network> network)
    : state_(state), outputs_(state.topology.components.size()) {
  if (network) {
    mesh_ = std::make_unique<Mesh>(state, std::move(network), [this](Port port) -> Inlet* {
      const std::vector<Edge>& edges = state_.topology.edges;
      const bool exists = port.edge < edges.size() && edges[port.edge].to != Edge::kDiscard &&
                          port.task < ComponentDefinition::kMostTasks;
      return exists ? &bolt(edges[port.edge].to, port.task) : nullptr;
    });
  }
  addEpoch();
}

Switchboard::~Switchboard() = default;

BoltTask& Switchboard::bolt(uint32_t component, uint32_t task) {
  std::unique_ptr<BoltTask>& bolt = bolts_[{component, task}];
  if (!bolt) bolt = std::make_unique<BoltTask>(state_, component, task, outputs(component));
  return *bolt;
}

Outputs& Switchboard::outputs(uint32_t component) {
  Outputs& outputs = outputs_[component];
  if (!outputs.routings.empty()) return outputs;
  outputs.streams.resize(state_.topology.components[component].declaration.streams.size());
  for (const Edge& edge : state_.topology.edges) {
    if (edge.from != component) continue;
    Outputs::Stream& stream = outputs.streams[static_cast<size_t>(edge.stream)];
    stream.isWired = true;
    stream.isDiscarded |= edge.to == Edge::kDiscard;
    stream.isDirect |= edge.to != Edge::kDiscard && edge.grouping.type == GroupingType::kDirect;
    stream.decidePlain(false);
  }
  for (Epoch& epoch : epochs_) addRouting(component, epoch);
  return outputs;
}

void Switchboard::addEpoch() {
  const bool first = state_.layout.epoch() == 0;
  if (!epochs_.empty() && mesh_) mesh_->expectFrom(epochs_.back().layout.loops());
  Epoch& epoch = epochs_.emplace_back(Epoch{state_.layout, {}, !first, first});
  // From the last, since wiring a component may make the outputs of those after it, whole.
  for (auto component = static_cast<uint32_t>(outputs_.size()); component-- > 0;) {
    if (!outputs_[component].routings.empty()) addRouting(component, epoch);
  }
}

void Switchboard::addRouting(uint32_t component, Epoch& epoch) {
  Outputs& outputs = outputs_[component];
  auto& byStream = outputs.routings.emplace_front(Outputs::Routing{epoch.layout.epoch()}).byStream;
  byStream.resize(outputs.streams.size());
  for (uint32_t number = 0; number < state_.topology.edges.size(); ++number) {
    const Edge& edge = state_.topology.edges[number];
    if (edge.from != component || edge.to == Edge::kDiscard) continue;
    connect(
        byStream[static_cast<size_t>(edge.stream)].emplace_back(
            state_, epoch.layout, number, epoch.gate, outputs.fullLanes, outputs_[edge.to].cost),
        epoch);
  }
  outputs.noteSoleRoutes();
}

void Switchboard::connect(Route& route, Epoch& epoch) {
  for (uint32_t task = 0; task < route.taskCount(); ++task) {
    Inlet& inlet = inletFor(route.edge(), task, epoch.layout);
    if (epoch.isGated && route.keepsOrder()) {
      route.lane(task).redirect(epoch.gate, kRoomAtGate);
    } else {
      route.lane(task).redirect(inlet);
    }
  }
}

Inlet& Switchboard::inletFor(uint32_t edge, uint32_t task, const Layout& layout) {
  const uint32_t component = state_.topology.edges[edge].to;
  const bool movable = !state_.topology.components[component].declaration.singleton;
  LoopId loop = layout.loopOf(component, task);
  for (uint32_t tried = 0; movable && loop != state_.self && mesh_->linkTo(loop).isGone();
       ++tried) {
    // The same thread of the next worker, as every other loop that has lost this peer chooses too.
    loop = tried < layout.workers() ? (loop + layout.threads()) % layout.loops() : state_.self;
  }
  if (loop == state_.self) return bolt(component, task);
  return mesh_->linkTo(loop).inlet({edge, task});
}

template <class Visit>
void Switchboard::forEachRoute(Visit visit) {
  for (Outputs& outputs : outputs_) {
    auto epoch = epochs_.rbegin();
    for (Outputs::Routing& routing : outputs.routings) {
      for (std::vector<Route>& routes : routing.byStream) {
        for (Route& route : routes) visit(route, *epoch);
      }
      ++epoch;
    }
  }
}

bool Switchboard::peersKnowNewestEpoch() {
  bool all = true;
  for (LoopId loop = 0; loop < state_.layout.loops(); ++loop) {
    if (loop == state_.self) continue;
    const Link& link = mesh_->linkTo(loop);
    all &= link.isGone() || link.peerEpochs().newest >= state_.layout.epoch();
  }
  return all;
}

bool Switchboard::needs(const Task& task) const {
  return std::ranges::any_of(epochs_, [&](const Epoch& epoch) {
    return epoch.layout.alwaysRuns(state_.self, task.component(), task.index());
  });
}

uint32_t Switchboard::oldestEpochInUse() {
  uint32_t oldest = state_.oldestEpoch;
  for (const Epoch& epoch : epochs_) {
    for (const LoopId loop : epoch.layout.spoutLoops()) {
      if (loop == state_.self || mesh_->linkTo(loop).isGone()) continue;
      oldest = std::min(oldest, mesh_->linkTo(loop).peerEpochs().oldest);
    }
  }
  return oldest;
}

// Says whether any has opened.
bool Switchboard::updateGates() {
  const TimePoint now = state_.loop.now();
  const uint32_t oldest = oldestEpochInUse();
  bool opened = false;
  for (Epoch& epoch : epochs_) {
    epoch.isAlone |= oldest >= epoch.layout.epoch();
    if (epoch.gate.isWaitedAt) {
      epoch.gateDeadline = std::min(epoch.gateDeadline, now + kLongestWaitAtGate);
    }
    if (epoch.isAlone || now >= epoch.gateDeadline) opened |= std::exchange(epoch.isGated, false);
  }
  return opened;
}

void Switchboard::forgetOldestEpoch() {
  bool unused = true;
  forEachRoute([&](const Route& route, const Epoch& epoch) {
    unused &= &epoch != &epochs_.front() || route.isUnused();
  });
  if (!unused) return;
  const uint32_t oldest = epochs_.front().layout.epoch();
  for (Outputs& outputs : outputs_) {
    outputs.routings.remove_if([&](const auto& routing) { return routing.epoch == oldest; });
    outputs.noteSoleRoutes();
  }
  epochs_.pop_front();
}

void Switchboard::update() {
  bool changed = !isSettled() && updateGates();
  if (mesh_) {
    std::vector<LoopId> gone = mesh_->gonePeers();
    changed |= gone != gone_;
    gone_ = std::move(gone);
  }
  if (changed) forEachRoute([&](Route& route, Epoch& epoch) { connect(route, epoch); });
  if (epochs_.size() > 1 && std::next(epochs_.begin())->isAlone) forgetOldestEpoch();
}

void Switchboard::shrinkCalmRoutes() {
  forEachRoute([](Route& route, Epoch& /*epoch*/) { route.shrinkIfCalm(); });
}

}  // namespace millrace
