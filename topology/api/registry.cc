#include "topology/api/registry.h"

#include <map>

#include "topology/api/name_claims.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

std::map<std::pair<ComponentKind, std::string>, ComponentType>& registered() {
  static std::map<std::pair<ComponentKind, std::string>, ComponentType> types;
  return types;
}

}  // namespace

void registerComponent(ComponentType type) {
  if (!claimName(type.kind == ComponentKind::kSpout ? "spout" : "bolt", type.name)) return;
  auto key = std::pair(type.kind, type.name);
  registered().insert_or_assign(std::move(key), std::move(type));
}

const ComponentType* findComponentType(ComponentKind kind, std::string_view name) {
  for (const auto& [key, type] : registered()) {
    if (type.kind == kind && sameKey(type.name, name)) return &type;
  }
  return nullptr;
}

std::vector<const ComponentType*> componentTypes() {
  std::vector<const ComponentType*> types;
  for (const auto& [key, type] : registered()) types.push_back(&type);
  return types;
}

}  // namespace millrace
