#pragma once

#include <limits>
#include <string>
#include <vector>

#include "topology/api/limits.h"
#include "topology/api/registry.h"
#include "topology/config/value_types.h"

namespace millrace {

// How a stream's tuples are shared among a bolt's tasks. The names and meanings are Storm's.
enum class GroupingType {
  kShuffle,
  kFields,
  kAll,
  kGlobal,
  kDirect,
  kLocalOrShuffle,
  kNone,
  kPartialKey,
  kCustom,
};
Choices<GroupingType> choices(GroupingType);

struct Grouping {
  GroupingType type = GroupingType::kShuffle;
  // Property or header names, or `body`.
  std::vector<std::string> fields;
  // For kCustom: what a CustomGrouping is registered as, and what it is made from.
  std::string className;
  Setting argument;
};

struct TopologyConfig {
  static constexpr uint32_t kMostWorkers = 1000;

  uint32_t workers = 1;
  uint32_t threads = 0;
  NamedValues<uint32_t> groups;
  Duration messageTimeout = std::chrono::seconds(30);
  Duration peerTimeout = std::chrono::seconds(10);
  Duration drainTimeout = std::chrono::seconds(30);
  uint32_t maxPending = 1000;
  ByteSize maxPendingBytes{8 << 20};
  bool evenShuffle = false;
  std::vector<std::string> fileRoots;
  Limits limits;

  void describe(Keys& keys);
  void check(const Given& given);
  // Whether a topology with this config can run on so many workers.
  Result<> checkWorkers(uint64_t count) const;
};

struct ComponentDefinition {
  static constexpr uint32_t kMostTasks = 10'000;

  std::string id;
  ComponentKind kind = ComponentKind::kBolt;
  // Empty for a class given in code.
  std::string typeName;
  ComponentFactory factory;
  Setting config{.kind = Setting::Kind::kMap};
  uint32_t parallelism = 1;
  Declaration declaration;
  // If not 0, only this many tasks always run, and the rest as the load needs them.
  uint32_t leastTasks = 0;
  // One of TopologyConfig::groups, whose workers alone run it.
  std::string group;

  // A new instance with its keys read, for one task.
  std::unique_ptr<Component> instantiate(Declaration& declared, Problems& problems) const;
};

// One stream of one component, on its way to one bolt.
struct Edge {
  static constexpr uint32_t kDiscard = std::numeric_limits<uint32_t>::max();

  // Indexes into Topology::components.
  uint32_t from = 0;
  uint32_t to = kDiscard;
  StreamId stream = kFirstStream;
  Grouping grouping;
  Origin origin;
};

// A checked topology, as TopologyBuilder or a topology file gives it.
struct Topology {
  std::string name;
  TopologyConfig config;
  // Spouts first, and each bolt after all that feed it.
  std::vector<ComponentDefinition> components;
  std::vector<Edge> edges;
  // Each plug-in or program that it takes code from, with a digest of that code.
  NamedValues<std::string> code;

  const ComponentDefinition* find(std::string_view id) const;
};

}  // namespace millrace
