#include "topology/transport/inbound.h"

namespace millrace {

Inbound::Inbound(LoopState& state, proto::Frame& reply, FindInlet findInlet)
    : state_(state), reply_(reply), findInlet_(std::move(findInlet)) {}

Inbound::Entrance* Inbound::entranceFor(Port port) {
  if (const auto known = entrances_.find(port); known != entrances_.end()) return &known->second;
  Inlet* inlet = findInlet_(port);
  if (inlet == nullptr) return nullptr;
  const Origin& origin = state_.topology.edges[port.edge].origin;
  return &entrances_.try_emplace(port, state_, *inlet, origin, fullLanes_).first->second;
}

bool Inbound::readTuples(const proto::Frame& frame, Bytes blob) {
  ColumnReader reader(frame, std::move(blob));
  if (!reader.isConsistent()) return false;
  // A bolt's emit may break this very link, and the rest of the frame is then forgotten too.
  const uint32_t generation = generation_;
  Tree* tree = nullptr;
  bool understood = true;
  for (int run = 0; run < frame.run_length_size() && generation == generation_; ++run) {
    Entrance* entrance = entranceFor({frame.run_edge(run), frame.run_task(run)});
    understood = entrance != nullptr;
    if (!understood) break;
    const uint64_t token = uint64_t{generation} << 32 | frame.run_ticket(run);
    if (tree == nullptr || tree->token != token) {
      if (tree != nullptr) state_.trees.release(*tree);
      tree = &state_.trees.begin(*this, token, frame.run_epoch(run));
    }
    for (uint32_t left = frame.run_length(run); left > 0 && generation == generation_; --left) {
      Lineage lineage;
      const Message message = reader.next(run, lineage);
      ++entrance->uncredited.tuples;
      entrance->uncredited.bytes += message.body().size();
      const Passing tuple{message, lineage, tree};
      state_.pace.sliceIsOver() ? entrance->lane.enqueue(tuple) : entrance->lane.push(tuple);
    }
  }
  if (tree != nullptr) state_.trees.release(*tree);
  return understood;
}

void Inbound::treeEnded(Tree& tree) {
  if (tree.token >> 32 != generation_) return;
  const auto ticket = static_cast<uint32_t>(tree.token);
  if (!tree.verdict) return reply_.add_acked_ticket(ticket);
  proto::FailedTicket& failed = *reply_.add_failed_ticket();
  failed.set_ticket(ticket);
  failed.set_failure_count(tree.verdict->failureCount);
  for (const Failure& failure : tree.verdict->failures) {
    proto::Failure& sent = *failed.add_failures();
    sent.set_outcome(static_cast<uint32_t>(failure.outcome));
    sent.set_reason(failure.reason);
    sent.set_rule(failure.rule);
    sent.set_component(failure.component);
    sent.set_host(failure.host);
    sent.set_item(failure.item);
    sent.set_timed_out(failure.timedOut);
  }
}

void Inbound::addCredit() {
  for (auto& [port, entrance] : entrances_) {
    const Load& queued = entrance.lane.queued();
    if (entrance.uncredited.tuples == queued.tuples) continue;
    reply_.add_credit_edge(port.edge);
    reply_.add_credit_task(port.task);
    reply_.add_credit_tuples(entrance.uncredited.tuples - queued.tuples);
    reply_.add_credit_bytes(entrance.uncredited.bytes - queued.bytes);
    entrance.uncredited = queued;
  }
}

void Inbound::forgetAll() {
  ++generation_;
  for (auto& [port, entrance] : entrances_) {
    entrance.lane.discardQueued();
    entrance.uncredited = {};
  }
}

}  // namespace millrace
