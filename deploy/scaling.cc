#include "deploy/scaling.h"

#include <fmt/core.h>

#include <algorithm>

#include "topology/base/text.h"

namespace millrace {

Result<> applyScaling(const Topology& topology, const Scaling& scaling, proto::Size& size) {
  if (scaling.workers) {
    if (Result<> fits = topology.config.checkWorkers(*scaling.workers); !fits) return fits;
    size.set_workers(*scaling.workers);
  }
  for (const auto& [id, tasks] : scaling.tasks) {
    const ComponentDefinition* component = topology.find(id);
    if (component == nullptr) {
      std::vector<std::string> ids(topology.components.size());
      std::ranges::transform(topology.components, ids.begin(), &ComponentDefinition::id);
      return Error{fmt::format("{} has no spout or bolt \"{}\"; {}", topology.name, id,
                               id == "workers" ? "write --workers N" : suggestion(id, ids))};
    }
    if (tasks < 1 || tasks > ComponentDefinition::kMostTasks) {
      return Error{
          fmt::format("{} can have from 1 to {} tasks", id, ComponentDefinition::kMostTasks)};
    }
    if (tasks > 1 && component->declaration.singleton)
      return Error{id + " can only run as a single task"};
    (*size.mutable_parallelism())[id] = tasks;
  }
  return {};
}

// Workers that go on running know only the earlier file, so each changed number is written out.
proto::Size carriedSize(const Bundle& running, const Topology& next) {
  proto::Size size = running.record.size();
  const TopologyConfig& config = next.config;
  if (config.workers != running.topology.config.workers || !config.checkWorkers(size.workers())) {
    size.set_workers(config.workers);
  }
  if (config.threads > 0) size.set_threads(config.threads);
  auto& chosen = *size.mutable_parallelism();
  chosen.clear();
  for (const ComponentDefinition& component : next.components) {
    const ComponentDefinition* old = running.topology.find(component.id);
    const auto& scaled = running.record.size().parallelism();
    if (old == nullptr || component.declaration.singleton ||
        old->leastTasks != component.leastTasks)
      continue;
    if (old->parallelism != component.parallelism) {
      if (component.leastTasks == 0) chosen[component.id] = component.parallelism;
    } else if (scaled.contains(component.id)) {
      chosen[component.id] = scaled.at(component.id);
    }
  }
  return size;
}

}  // namespace millrace
