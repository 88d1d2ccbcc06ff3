#include "topology/flow/layout.h"

#include <algorithm>

namespace millrace {

// The groups take the lowest numbers, so that adding and removing workers leaves them alone.
Layout::Layout(const Topology& topology, const Size& size)
    : revision_(size.revision), epoch_(size.epoch), workers_(size.workers), threads_(size.threads) {
  for (const ComponentDefinition& component : topology.components) {
    const auto chosen = size.parallelism.find(component.id);
    const bool scaled = chosen != size.parallelism.end();
    const uint32_t tasks = scaled ? chosen->second : component.parallelism;
    const bool elastic = !scaled && component.leastTasks > 0;
    components_.push_back(
        {tasks, elastic ? std::min(component.leastTasks, tasks) : tasks, 0, workers_});
  }
  uint32_t next = 0;
  for (const auto& [group, count] : topology.config.groups) {
    placeGroup(topology, group, next, count);
    next += count;
  }
  placeGroup(topology, {}, next, workers_ - next);
  for (uint32_t index = 0; index < components_.size(); ++index) {
    if (topology.components[index].kind != ComponentKind::kSpout) continue;
    for (uint32_t task = 0; task < tasks(index); ++task) spoutLoops_.insert(loopOf(index, task));
  }
}

// Tasks with the same number share a loop, so that most hops are function calls. Only if that would
// leave workers empty do later stages start on later workers. Spouts and singletons never move.
void Layout::placeGroup(const Topology& topology, const std::string& group, uint32_t first,
                        uint32_t count) {
  std::vector<size_t> members;
  uint32_t mostTasks = 0;
  for (size_t index = 0; index < components_.size(); ++index) {
    if (topology.components[index].group != group) continue;
    members.push_back(index);
    mostTasks = std::max(mostTasks, components_[index].tasks);
  }
  for (size_t stage = 0; stage < members.size(); ++stage) {
    const ComponentDefinition& component = topology.components[members[stage]];
    const bool shifts = mostTasks < count && component.kind == ComponentKind::kBolt &&
                        !component.declaration.singleton;
    Placement& placement = components_[members[stage]];
    placement.firstWorker = first;
    placement.workerCount = count;
    placement.shift = shifts ? static_cast<uint32_t>(stage * count / members.size()) : 0;
  }
}

LoopId Layout::loopOf(uint32_t component, uint32_t task) const {
  const Placement& placement = components_[component];
  const uint32_t worker = placement.firstWorker + (placement.shift + task) % placement.workerCount;
  return worker * threads_ + task / placement.workerCount % threads_;
}

}  // namespace millrace
