#include "topology/api/topology_builder.h"

#include "topology/config/document.h"
#include "topology/definition/draft.h"

namespace millrace {

using Declarer = TopologyBuilder::Declarer;

Declarer& Declarer::parallelism(uint32_t tasks) {
  component_.parallelism = tasks;
  return *this;
}

Declarer& Declarer::config(std::string keys) {
  config_ = std::move(keys);
  return *this;
}

Declarer& Declarer::grouping(std::string from, std::string stream, Grouping grouping) {
  inputs_.push_back({std::move(from), std::move(stream), std::move(grouping)});
  return *this;
}

Declarer& Declarer::shuffleGrouping(std::string from, std::string stream) {
  return grouping(std::move(from), std::move(stream), {});
}

Declarer& Declarer::fieldsGrouping(std::string from, std::vector<std::string> fields,
                                   std::string stream) {
  return grouping(std::move(from), std::move(stream), {GroupingType::kFields, std::move(fields)});
}

Declarer& Declarer::customGrouping(std::string from, std::string className, std::string stream) {
  return grouping(std::move(from), std::move(stream),
                  {GroupingType::kCustom, {}, std::move(className)});
}

Declarer& TopologyBuilder::setSpout(std::string id, std::string type, std::string config) {
  return add(ComponentKind::kSpout, std::move(id), {}, std::move(type)).config(std::move(config));
}

Declarer& TopologyBuilder::setBolt(std::string id, std::string type, std::string config) {
  return add(ComponentKind::kBolt, std::move(id), {}, std::move(type)).config(std::move(config));
}

void TopologyBuilder::discard(std::string from, std::string stream) {
  discarded_.push_back({std::move(from), std::move(stream)});
}

Declarer& TopologyBuilder::add(ComponentKind kind, std::string id, ComponentFactory factory,
                               std::string type) {
  Declarer& declarer = declarers_.emplace_back();
  declarer.component_ = {std::move(id), kind, std::move(type), std::move(factory)};
  return declarer;
}

Draft TopologyBuilder::draft(const Place& place, const Setting* settings,
                             Problems& problems) const {
  Draft draft{.name = name_, .config = config_, .place = place};
  const Setting none{.kind = Setting::Kind::kMap, .place = place};
  ValueType<TopologyConfig>::read(settings != nullptr ? *settings : none, draft.config, problems);
  for (const Declarer& declarer : declarers_) {
    ComponentDefinition component = declarer.component_;
    const Place where{.file = place.file, .path = component.id};
    component.config.place = where;
    if (component.id.empty() || (!component.factory && component.typeName.empty())) {
      problems.error(where, "a component needs an id and a type");
    }
    if (!declarer.config_.empty()) {
      // Relative paths start at the file's folder, whatever syntax its extension says.
      const Document text{std::make_shared<SourceFile>(SourceFile{place.resolve(name_)}),
                          declarer.config_};
      const auto keys = parseSettings(text, problems);
      if (keys && expectMap(*keys, problems)) component.config = *keys;
    }
    component.config.assignPaths(component.id);
    expandVariables(component.config, problems);
    for (const auto& [from, stream, grouping] : declarer.inputs_) {
      draft.wires.push_back({from, stream, component.id, grouping, where});
    }
    draft.add(std::move(component), problems);
  }
  for (const auto& [from, stream, grouping] : discarded_) {
    draft.wires.push_back({from, stream, std::string(kDiscardName)});
  }
  return draft;
}

Result<Topology> TopologyBuilder::build() const {
  Problems problems;
  if (auto topology = connect(draft({}, nullptr, problems), problems)) return *std::move(topology);
  return Error{problems.describe()};
}

}  // namespace millrace
