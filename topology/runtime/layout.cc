#include "topology/runtime/layout.h"

#include <algorithm>

namespace millrace {
namespace {

uint32_t mostTasks(const Topology& topology) {
  return std::ranges::max_element(topology.components, {}, &ComponentDefinition::parallelism)
      ->parallelism;
}

}  // namespace

// Tasks with the same number share a loop, so that most hops are function calls. Only if that would
// leave workers empty do later stages start on later workers.
Layout::Layout(const Topology& topology, uint32_t workers, uint32_t threads)
    : workers_(workers), threads_(threads) {
  const bool staged = mostTasks(topology) < workers;
  for (const ComponentDefinition& component : topology.components) {
    const size_t share = components_.size() * workers / topology.components.size();
    const bool shifted = staged && component.kind == ComponentKind::kBolt;
    components_.push_back({component.parallelism, shifted ? static_cast<uint32_t>(share) : 0});
  }
}

uint32_t Layout::threadsFor(const Topology& topology, uint32_t workers, uint32_t cores) {
  if (topology.config.threads > 0) return topology.config.threads;
  return std::clamp(cores / workers, 1U, (mostTasks(topology) + workers - 1) / workers);
}

LoopId Layout::loopOf(uint32_t component, uint32_t task) const {
  const uint32_t worker = (components_[component].firstWorker + task) % workers_;
  return worker * threads_ + task / workers_ % threads_;
}

}  // namespace millrace
