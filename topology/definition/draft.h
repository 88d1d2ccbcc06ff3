#pragma once

#include <optional>
#include <set>

#include "topology/api/topology.h"

namespace millrace {

// A stream as its author wrote it, by names.
struct Wire {
  std::string from;
  // Empty for the component's usual stream.
  std::string stream;
  std::string to;
  Grouping grouping;
  Place place;
};

inline constexpr std::string_view kDiscardName = "discard";

// A topology before its wiring has been checked.
struct Draft {
  std::string name;
  TopologyConfig config;
  std::vector<ComponentDefinition> components;
  std::vector<Wire> wires;
  Place place;
  // Components with mistakes of their own, whose streams are not known well enough to check.
  std::set<std::string> doubtful;
  NamedValues<std::string> code;

  // Finds the type by `typeName` unless there is a factory, reads the config and notes the streams.
  void add(ComponentDefinition component, Problems& problems);
  const ComponentDefinition* find(std::string_view id) const;
};

// The stream of that name. With no name: `default`, else the one that leads onward.
std::optional<StreamId> findStream(const Declaration& declaration, std::string_view name);

// Checks the wiring and orders the components. Gives nothing if `problems` has any error.
std::optional<Topology> connect(Draft draft, Problems& problems);

}  // namespace millrace
