#include "topology/transport/mesh.h"

#include <fmt/core.h>

#include "topology/base/log.h"
#include "topology/tracking/tuple_ids.h"

namespace millrace {
namespace {

// Frames name edges by number, so both ends must number them alike.
uint64_t planOf(const Topology& topology, const Layout& layout) {
  std::string plan = fmt::format("{} {} {}", topology.name, layout.revision(), layout.threads());
  for (const Edge& edge : topology.edges) {
    const std::string_view to =
        edge.to == Edge::kDiscard ? std::string_view() : topology.components[edge.to].id;
    plan += fmt::format("\n{}\n{}\n{}", edge.origin.component, edge.origin.stream, to);
  }
  return hashText(plan);
}

}  // namespace

Mesh::Mesh(LoopState& state, std::unique_ptr<Network> network, FindInlet findInlet)
    : state_(state),
      network_(std::move(network)),
      findInlet_(std::move(findInlet)),
      plan_(planOf(state.topology, state.layout)),
      alarm_(state.loop.timer([this] { alarmAt_ = TimePoint::max(); })) {}

Link& Mesh::linkTo(LoopId peer) {
  return links_.try_emplace(peer, state_, *network_, peer, plan_, findInlet_).first->second;
}

std::vector<LoopId> Mesh::gonePeers() const {
  std::vector<LoopId> gone;
  for (const auto& [peer, link] : links_) {
    if (link.isGone()) gone.push_back(peer);
  }
  return gone;
}

void Mesh::expectFrom(LoopId first) {
  for (auto link = links_.lower_bound(first); link != links_.end(); ++link) link->second.expect();
}

bool Mesh::receive() {
  while (std::optional<Packet> packet = network_->receive()) {
    read(*std::move(packet));
    if (state_.pace.sliceIsOver()) return true;
  }
  for (auto& [peer, link] : links_) link.checkSilence();
  return false;
}

void Mesh::read(Packet packet) {
  if (!incoming_.ParseFromArray(packet.frame.data(), static_cast<int>(packet.frame.size()))) {
    return refuse("it is not a Millrace worker");
  }
  if (incoming_.wire_version() != kWireVersion) {
    return refuse(
        fmt::format("its wire version is not {}; run one release everywhere", kWireVersion));
  }
  const LoopId peer = incoming_.from_loop();
  if (incoming_.plan() != plan_ || state_.layout.workerOf(peer) >= TopologyConfig::kMostWorkers ||
      peer == state_.self) {
    return refuse("it runs another topology, or another version of this one");
  }
  linkTo(peer).receive(incoming_, std::move(packet.blob));
}

void Mesh::refuse(const std::string& reason) {
  if (refusals_.insert(reason).second) log::warn("ignoring a peer: " + reason);
}

void Mesh::flush() {
  TimePoint due = TimePoint::max();
  for (auto& [peer, link] : links_) due = std::min(due, link.flush());
  if (due >= alarmAt_) return;
  alarmAt_ = due;
  alarm_->start(std::max(due, state_.loop.now()) - state_.loop.now());
}

}  // namespace millrace
