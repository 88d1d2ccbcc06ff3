#include "deploy/outline.h"

#include <algorithm>

#include "topology/metrics/totals.h"
#include "topology/runtime/worker.h"

namespace millrace {

proto::Status outlineOf(const Topology& topology, const proto::Size& size) {
  proto::Status status;
  status.set_name(topology.name);
  *status.mutable_size() = size;
  const Layout layout = layoutOf(topology, size);
  for (uint32_t index = 0; index < topology.components.size(); ++index) {
    const ComponentDefinition& component = topology.components[index];
    proto::ComponentInfo& info = *status.add_components();
    info.set_id(component.id);
    info.set_type(component.typeName);
    info.set_is_spout(component.kind == ComponentKind::kSpout);
    info.set_tasks(layout.tasks(index));
    info.set_least_tasks(layout.leastTasks(index));
    for (const auto& stream : component.declaration.streams) info.add_streams(stream.name);
  }
  for (const Edge& edge : topology.edges) {
    proto::EdgeInfo& info = *status.add_edges();
    info.set_from(edge.origin.component);
    info.set_stream(edge.origin.stream);
    if (edge.to != Edge::kDiscard) info.set_to(topology.components[edge.to].id);
    info.set_grouping(ValueType<GroupingType>::show(edge.grouping.type));
  }
  return status;
}

std::vector<proto::TaskReport> byComponent(const proto::Status& status) {
  std::vector<proto::TaskReport> totals(status.components_size());
  std::map<std::string_view, proto::TaskReport*> byId;
  for (const proto::ComponentInfo& component : status.components()) {
    proto::TaskReport& total = totals[byId.size()];
    total.set_component(component.id());
    total.set_is_spout(component.is_spout());
    byId[component.id()] = &total;
  }
  for (const proto::TaskReport& task : status.report().tasks()) {
    if (const auto total = byId.find(task.component()); total != byId.end())
      addTask(*total->second, task);
  }
  return totals;
}

std::string tasksOf(const proto::ComponentInfo& component) {
  const bool elastic = component.least_tasks() < component.tasks();
  return (elastic ? std::to_string(component.least_tasks()) + "-" : "") +
         std::to_string(component.tasks());
}

std::string stateOf(const proto::WorkerStatus& worker) {
  constexpr std::array kWords{"starting", "waiting", "ready", "failed", "unreachable"};
  return proto::WorkerStatus::State_IsValid(worker.state()) ? kWords.at(worker.state()) : "unknown";
}

std::string stateOf(const proto::Status& status) {
  using Each = proto::WorkerStatus;
  const auto count = [&](Each::State state) {
    return std::ranges::count(status.workers(), state, &Each::state);
  };
  if (count(Each::FAILED) > 0) return "failed";
  if (count(Each::UNREACHABLE) == status.workers_size()) return "unreachable";
  if (count(Each::UNREACHABLE) > 0) return "degraded";
  if (status.paused()) return "deactivated";
  if (count(Each::STARTING) > 0) return "starting";
  return count(Each::WAITING) > 0 ? "waiting" : "running";
}

}  // namespace millrace
