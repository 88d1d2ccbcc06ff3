#include "topology/runtime/task.h"

#include <fmt/core.h>

#include "proto/control.pb.h"
#include "topology/api/watchable.h"

namespace millrace {

Task::Task(LoopState& state, uint32_t component, uint32_t index, Outputs& outputs)
    : state_(state),
      definition_(state.topology.components[component]),
      component_(component),
      index_(index),
      outputs_(outputs),
      emitted_(definition_.declaration.streams.size()) {}

void Task::open() {
  abortOnThrow([this] {
    Declaration declared;
    Problems problems;
    std::unique_ptr<Component> instance = definition_.instantiate(declared, problems);
    if (problems.errorCount() > 0) return abortWith(problems.describe());
    instance_ = std::move(instance);
    closed_ = false;
    openInstance();
  });
}

void Task::flush() {
  if (instance_) abortOnThrow([this] { instance_->flush(); });
}

void Task::close() {
  if (!isOpen()) return;
  closed_ = true;
  abortOnThrow([this] { instance_->close(); });
}

void Task::dropIfClosed() {
  if (!instance_ || !closed_ || isBusy()) return;
  dropInstance();
  noteHeldBack({});
}

void Task::abortWith(std::string_view reason) {
  state_.abort(fmt::format("{}: {}", definition_.id, reason));
}

void Task::followTaps() {
  for (size_t stream = 0; stream < outputs_.streams.size(); ++stream) {
    outputs_.streams[stream].decidePlain(
        state_.taps.watches(definition_.id, definition_.declaration.streams[stream].name));
  }
}

void Task::offerToTaps(size_t stream, const Message& message) {
  state_.taps.offer(definition_.id, definition_.declaration.streams[stream].name, message,
                    state_.loop.now());
}

void Task::sendOnAllRoutes(size_t stream, Passing& tuple, TupleId parent, uint64_t ordinal) {
  if (!outputs_.streams[stream].isPlain && !sendsAnyway(stream, tuple)) return;
  ++emitted_[stream];
  for (Route& route : outputs_.routes(stream, tuple.tree->epoch))
    route.send(tuple, parent, ordinal);
}

bool Task::sendsAnyway(size_t stream, const Passing& tuple) {
  if (!state_.taps.isEmpty()) offerToTaps(stream, tuple.message);
  const Outputs::Stream& output = outputs_.streams[stream];
  const StreamDeclaration& declared = definition_.declaration.streams[stream];
  if (output.isDiscarded) ++discarded_;
  if (output.isWired && !output.isDirect) return true;
  std::string reason =
      output.isDirect ? fmt::format("\"{}\" has the DIRECT grouping, but the tuple named no task",
                                    declared.name)
                      : fmt::format("{}{}nothing consumes the stream \"{}\"", declared.meaning,
                                    declared.meaning.empty() ? "" : ", and ", declared.name);
  ++emitted_[stream];
  fail(*tuple.tree, tuple.lineage, {Outcome::kRejected, std::move(reason)});
  return false;
}

void Task::fail(Tree& tree, const Lineage& lineage, Failure failure) {
  failure.component = definition_.id;
  failure.host = state_.host;
  if (lineage.parent != 0) failure.item = lineage.ordinal;
  tree.failures().add(std::move(failure));
}

void Task::noteHeldBack(std::string reason) {
  const TimePoint now = state_.loop.now();
  if (isHeldBack()) heldBackFor_ += now - heldBackSince_;
  heldBackSince_ = now;
  heldBackBy_ = std::move(reason);
}

void Task::report(proto::TaskReport& report) const {
  report.set_component(definition_.id);
  report.set_task(index_);
  report.set_worker(state_.layout.workerOf(state_.self));
  report.set_is_spout(definition_.kind == ComponentKind::kSpout);
  report.set_open_tasks(isOpen() ? 1 : 0);
  report.set_acked(acked_);
  report.set_failed(failed_);
  report.set_timed_out(timedOut_);
  report.set_discarded(discarded_);
  for (size_t stream = 0; stream < emitted_.size(); ++stream) {
    proto::NamedCount& count = *report.add_streams();
    count.set_name(definition_.declaration.streams[stream].name);
    count.set_count(emitted_[stream]);
    report.set_emitted(report.emitted() + emitted_[stream]);
  }
  for (const auto& [key, value] : ruleCounts_) {
    proto::NamedCount& count = *report.add_rules();
    count.set_name(key.first);
    count.set_event(key.second);
    count.set_count(value);
  }
  report.mutable_latency()->mutable_buckets()->Add(latency_.buckets.begin(),
                                                   latency_.buckets.end());
  report.mutable_latency()->set_seconds(toSeconds(latency_.total));
  const Duration ongoing = isHeldBack() ? state_.loop.now() - heldBackSince_ : Duration{};
  report.set_held_back_seconds(toSeconds(heldBackFor_ + ongoing));
  report.set_held_back(heldBackBy_);
  if (const auto* client = dynamic_cast<const BrokerClient*>(instance_.get()); client && isOpen()) {
    report.set_broker_clients(1);
    report.set_connected(client->isConnected() ? 1 : 0);
  }
}

}  // namespace millrace
