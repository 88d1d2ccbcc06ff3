#include "topology/definition/draft.h"

#include <fmt/core.h>

#include <algorithm>

#include "topology/base/text.h"
#include "topology/base/thrown.h"

namespace millrace {
namespace {

void resolveType(ComponentDefinition& component, Problems& problems) {
  if (const ComponentType* type = findComponentType(component.kind, component.typeName)) {
    component.typeName = type->name;
    component.factory = type->make;
    return;
  }
  // With no type at all, whoever read the definition has said so.
  if (component.typeName.empty()) return;
  std::vector<std::string> names;
  for (const ComponentType* type : componentTypes()) {
    if (type->kind == component.kind) names.push_back(type->name);
  }
  problems.error(component.config.place,
                 fmt::format("unknown {} type \"{}\"; {}",
                             component.kind == ComponentKind::kSpout ? "spout" : "bolt",
                             component.typeName, suggestion(component.typeName, names)));
}

void checkGroup(const ComponentDefinition& component, const TopologyConfig& config,
                Problems& problems) {
  std::vector<std::string> names;
  for (const auto& [name, size] : config.groups) names.push_back(name);
  if (component.group.empty() || std::ranges::count(names, component.group) > 0) return;
  problems.error(component.config.place,
                 fmt::format("no group of workers is called \"{}\"; {}", component.group,
                             names.empty() ? "declare it under topology.worker.groups in config"
                                           : suggestion(component.group, names)));
}

}  // namespace

void Draft::add(ComponentDefinition component, Problems& problems) {
  const Place& where = component.config.place;
  const size_t errors = problems.errorCount();
  // Its regexes are compiled now.
  config.limits.enforce();
  if (!component.factory) resolveType(component, problems);
  try {
    if (component.factory) component.instantiate(component.declaration, problems);
  } catch (...) {
    problems.error(where, "its class threw: " + whatWasThrown());
  }
  if (!component.factory || problems.errorCount() > errors) doubtful.insert(component.id);

  if (component.parallelism < 1 || component.parallelism > ComponentDefinition::kMostTasks) {
    problems.error(
        where, fmt::format("parallelism must be from 1 to {}", ComponentDefinition::kMostTasks));
  } else if (component.declaration.singleton && component.parallelism > 1) {
    problems.warn(where, "runs as a single task, so its parallelism is ignored");
    component.parallelism = 1;
  }
  if (component.leastTasks > 0 && component.kind == ComponentKind::kSpout) {
    problems.error(where, "a spout's parallelism is one number");
  }
  checkGroup(component, config, problems);
  if (component.id == kDiscardName) {
    problems.error(where, "the id \"discard\" is reserved for throwing a stream away; rename it");
  } else if (const ComponentDefinition* other = find(component.id)) {
    problems.error(where, fmt::format("the id \"{}\" is already used on line {}; rename one",
                                      component.id, other->config.place.line));
  } else if (!component.id.empty()) {
    components.push_back(std::move(component));
  }
}

const ComponentDefinition* Draft::find(std::string_view id) const {
  const auto found = std::ranges::find(components, id, &ComponentDefinition::id);
  return found == components.end() ? nullptr : &*found;
}

std::optional<StreamId> findStream(const Declaration& declaration, std::string_view name) {
  const auto& streams = declaration.streams;
  auto found =
      std::ranges::find(streams, name.empty() ? "default" : name, &StreamDeclaration::name);
  if (found == streams.end() && name.empty()) {
    found = std::ranges::find(streams, StreamRole::kOnward, &StreamDeclaration::role);
  }
  if (found == streams.end()) return std::nullopt;
  return static_cast<StreamId>(found - streams.begin());
}

}  // namespace millrace
