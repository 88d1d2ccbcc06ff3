#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "topology/api/custom_grouping.h"
#include "topology/base/text.h"
#include "topology/definition/draft.h"

namespace millrace {
namespace {

class Wiring {
 public:
  Wiring(Draft& draft, Problems& problems)
      : draft_(draft), problems_(problems), feeders_(draft.components.size()) {
    for (const ComponentDefinition& component : draft.components) {
      indexOf_.emplace(component.id, ids_.size());
      ids_.push_back(component.id);
    }
  }

  std::optional<Topology> connect() {
    constexpr size_t kMostEdges = 65'535;
    for (const Wire& wire : draft_.wires) addEdge(wire);
    if (edges_.size() > kMostEdges) {
      problems_.error(draft_.place, fmt::format("more than {} streams", kMostEdges));
    }
    for (uint32_t index = 0; index < ids_.size(); ++index) checkLooseEnds(index);
    std::vector<uint32_t> order;
    for (const ComponentKind kind : {ComponentKind::kSpout, ComponentKind::kBolt}) {
      for (uint32_t index = 0; index < ids_.size(); ++index) {
        if (draft_.components[index].kind == kind) placeAfterFeeders(index, order);
      }
    }
    if (problems_.errorCount() > 0) return std::nullopt;

    Topology topology{std::move(draft_.name),
                      std::move(draft_.config),
                      {},
                      std::move(edges_),
                      std::move(draft_.code)};
    for (const uint32_t index : order) {
      topology.components.push_back(std::move(draft_.components[index]));
    }
    for (Edge& edge : topology.edges) {
      edge.from = rank_.at(edge.from);
      if (edge.to != Edge::kDiscard) edge.to = rank_.at(edge.to);
    }
    return topology;
  }

 private:
  std::optional<uint32_t> lookUp(const Wire& wire, std::string_view key, const std::string& id) {
    if (const auto found = indexOf_.find(id); found != indexOf_.end()) return found->second;
    if (!id.empty()) {
      problems_.error(wire.place, fmt::format("\"{}\" names no spout or bolt called \"{}\"; {}",
                                              key, id, suggestion(id, ids_)));
    }
    return std::nullopt;
  }

  std::optional<StreamId> streamOf(const Wire& wire, const ComponentDefinition& source) {
    const auto stream = findStream(source.declaration, wire.stream);
    if (stream || draft_.doubtful.contains(source.id)) return stream;
    std::vector<std::string> names;
    names.reserve(source.declaration.streams.size());
    for (const StreamDeclaration& declared : source.declaration.streams) {
      names.push_back(declared.name);
    }
    const std::string wanted = wire.stream.empty() ? "default" : wire.stream;
    problems_.error(wire.place, fmt::format("\"{}\" has no stream \"{}\"; {}", source.id, wanted,
                                            suggestion(wanted, names)));
    return std::nullopt;
  }

  void checkGrouping(const Wire& wire) {
    const auto& [type, fields, className, argument] = wire.grouping;
    if ((type == GroupingType::kCustom) == className.empty()) {
      problems_.error(wire.place,
                      "a grouping of the type CUSTOM has a className, and no other has");
    } else if (!className.empty()) {
      makeClass<CustomGrouping>(className, wire.place, argument, problems_);
    }
    const bool keyed = type == GroupingType::kFields || type == GroupingType::kPartialKey;
    if (keyed == !fields.empty()) return;
    problems_.error(wire.place,
                    keyed
                        ? "this grouping needs the properties to group by, as in args: [region]"
                        : "only FIELDS and PARTIAL_KEY take args; change the type or remove them");
  }

  void addEdge(const Wire& wire) {
    checkGrouping(wire);
    const auto from = lookUp(wire, "from", wire.from);
    const auto to = wire.to == kDiscardName ? Edge::kDiscard : lookUp(wire, "to", wire.to);
    if (to && *to != Edge::kDiscard) {
      if (draft_.components[*to].kind == ComponentKind::kSpout) {
        problems_.error(
            wire.place,
            fmt::format("\"{}\" is a spout, which takes no input; name a bolt", wire.to));
        return;
      }
      fed_.insert(*to);
      if (from) feeders_[*to].emplace_back(*from, &wire);
    }
    if (!from) return;
    const ComponentDefinition& source = draft_.components[*from];
    const auto stream = streamOf(wire, source);
    if (!stream) return;
    const auto [earlier, isNew] = wired_[{*from, *stream}].emplace(wire.to, &wire);
    if (!isNew) {
      problems_.error(wire.place, fmt::format("repeats the stream on line {}, so every message "
                                              "would arrive twice; remove one",
                                              earlier->second->place.line));
    }
    if (!to) return;
    const std::string& name = source.declaration.streams[static_cast<size_t>(*stream)].name;
    edges_.push_back({*from, *to, *stream, wire.grouping, {source.id, name}});
  }

  void checkLooseEnds(uint32_t index) {
    const ComponentDefinition& component = draft_.components[index];
    if (component.kind == ComponentKind::kBolt && !fed_.contains(index)) {
      problems_.error(component.config.place,
                      fmt::format("no stream leads to this bolt; add {{from: ..., to: {}}} to "
                                  "streams, or remove the bolt",
                                  component.id));
    }
    if (draft_.doubtful.contains(component.id)) return;
    uint16_t number = 0;
    for (const StreamDeclaration& stream : component.declaration.streams) {
      if (!wired_.contains({index, StreamId{number++}}) && stream.mustBeWired) {
        problems_.error(component.config.place,
                        fmt::format("nothing consumes the stream \"{0}\"; add {{from: {1}, stream: "
                                    "{0}, to: ...}} to streams, with a bolt or \"discard\"",
                                    stream.name, component.id));
      }
    }
  }

  void placeAfterFeeders(uint32_t index, std::vector<uint32_t>& order) {
    if (rank_.contains(index)) return;
    path_.push_back(index);
    for (const auto& [feeder, wire] : feeders_[index]) {
      if (std::ranges::count(path_, feeder) > 0) {
        reportCycle(feeder, *wire);
      } else {
        placeAfterFeeders(feeder, order);
      }
    }
    path_.pop_back();
    rank_.emplace(index, order.size());
    order.push_back(index);
  }

  void reportCycle(uint32_t start, const Wire& wire) {
    std::string cycle = ids_[start];
    for (auto step = path_.rbegin(); *step != start; ++step) cycle += " -> " + ids_[*step];
    problems_.error(wire.place, fmt::format("makes a cycle, {} -> {}; remove one of its streams",
                                            cycle, ids_[start]));
  }

  Draft& draft_;
  Problems& problems_;
  std::vector<std::string> ids_;
  std::map<std::string, uint32_t> indexOf_;
  std::vector<Edge> edges_;
  std::vector<std::vector<std::pair<uint32_t, const Wire*>>> feeders_;
  std::set<uint32_t> fed_;
  std::map<std::pair<uint32_t, StreamId>, std::map<std::string, const Wire*>> wired_;
  std::map<uint32_t, uint32_t> rank_;
  std::vector<uint32_t> path_;
};

}  // namespace

std::optional<Topology> connect(Draft draft, Problems& problems) {
  if (std::ranges::count(draft.components, ComponentKind::kSpout, &ComponentDefinition::kind) ==
      0) {
    problems.error(draft.place, "a topology needs a source of messages; add one under \"spouts\"");
  }
  return Wiring(draft, problems).connect();
}

}  // namespace millrace
