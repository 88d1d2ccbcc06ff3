#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "topology/api/bolt.h"
#include "topology/api/spout.h"

namespace millrace {

enum class ComponentKind { kSpout, kBolt };

using ComponentFactory = std::function<std::unique_ptr<Component>()>;

struct ComponentType {
  ComponentKind kind;
  // What a topology file gives as `type`.
  std::string name;
  std::string summary;
  ComponentFactory make;
};

// Every type that a topology file can name. Types are added before `main` runs.
void registerComponent(ComponentType type);
const ComponentType* findComponentType(ComponentKind kind, std::string_view name);
// In order of kind and name.
std::vector<const ComponentType*> componentTypes();

// At namespace scope: `const Registration<Threshold> kThreshold("threshold", "Routes by a
// limit.");`
template <class T>
struct Registration {
  Registration(std::string name, std::string summary) {
    registerComponent({std::derived_from<T, Spout> ? ComponentKind::kSpout : ComponentKind::kBolt,
                       std::move(name), std::move(summary), [] { return std::make_unique<T>(); }});
  }
};

}  // namespace millrace
