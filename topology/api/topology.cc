#include "topology/api/topology.h"

#include <fmt/core.h>

#include <algorithm>

namespace millrace {

Choices<GroupingType> choices(GroupingType /*tag*/) {
  using enum GroupingType;
  return {
      {"SHUFFLE", kShuffle}, {"FIELDS", kFields},          {"ALL", kAll},
      {"GLOBAL", kGlobal},   {"DIRECT", kDirect},          {"LOCAL_OR_SHUFFLE", kLocalOrShuffle},
      {"NONE", kNone},       {"PARTIAL_KEY", kPartialKey}, {"CUSTOM", kCustom}};
}

void TopologyConfig::describe(Keys& keys) {
  keys.optional("topology.workers", workers, "How many worker processes share the tasks.");
  keys.optional("topology.worker.threads", threads,
                "Event loops in each worker. With 0, the machine's cores are shared among the "
                "workers, as far as the tasks can use them.");
  keys.optional("topology.worker.groups", groups,
                "How many of the workers are set aside for each named group.");
  keys.optional(
      "topology.message.timeout.secs", messageTimeout,
      "How long a bolt may hold a tuple with no progress before it fails. Time spent in a "
      "queue, or waiting for a broker, does not count.");
  keys.optional("topology.peer.timeout.secs", peerTimeout,
                "How long a worker may be silent before what was sent to it is replayed.");
  keys.optional("topology.drain.timeout.secs", drainTimeout,
                "How long a stop waits for pending messages before it gives them back.");
  keys.optional("topology.max.spout.pending", maxPending,
                "The most messages that one spout task keeps unsettled.");
  keys.optional("topology.max.spout.pending.bytes", maxPendingBytes,
                "The same bound in bytes. One message of any size is always let in.");
  keys.optional(
      "topology.disable.loadaware.messaging", evenShuffle,
      "Makes a shuffle deal tuples to all tasks in turn, instead of preferring near ones.");
  keys.optional("fileRoots", fileRoots,
                "Folders beneath which a path built from message data may lie.");
  limits.describe(keys);
  keys.ignored({"topology.acker.executors", "topology.stats.sample.rate", "topology.debug",
                "topology.executor.receive.buffer.size", "topology.transfer.buffer.size",
                "topology.worker.childopts"});
}

void TopologyConfig::check(const Given& given) {
  constexpr uint32_t kMostThreads = 256;
  if (const Result<> fits = checkWorkers(workers); !fits) {
    given.error("topology.workers", fits.error().message);
  }
  for (const auto& [name, size] : groups) {
    if (size < 1) given.error("topology.worker.groups", name + " needs at least 1 worker");
  }
  if (threads > kMostThreads) {
    given.error("topology.worker.threads", fmt::format("must be at most {}", kMostThreads));
  }
  if (maxPending < 1) given.error("topology.max.spout.pending", "must be at least 1");
  if (messageTimeout <= Duration::zero()) {
    given.error("topology.message.timeout.secs", "must be more than 0");
  }
  if (peerTimeout < std::chrono::seconds(1)) {
    given.error("topology.peer.timeout.secs", "must be at least 1");
  }
  limits.check(given);
  for (std::string& root : fileRoots) root = given.place("fileRoots").resolve(root);
}

Result<> TopologyConfig::checkWorkers(uint64_t count) const {
  uint64_t least = 1;
  for (const auto& [name, size] : groups) least += size;
  if (count >= least && count <= kMostWorkers) return {};
  return Error{fmt::format("the number of workers must be from {} to {}{}", least, kMostWorkers,
                           least > 1 ? ", since it includes those of the groups" : "")};
}

std::unique_ptr<Component> ComponentDefinition::instantiate(Declaration& declared,
                                                            Problems& problems) const {
  std::unique_ptr<Component> component = factory();
  Keys keys;
  component->describe(keys);
  keys.read(config, problems);
  component->prepare(Given(config, keys, problems), declared);
  return component;
}

const ComponentDefinition* Topology::find(std::string_view id) const {
  const auto found = std::ranges::find(components, id, &ComponentDefinition::id);
  return found == components.end() ? nullptr : &*found;
}

}  // namespace millrace
