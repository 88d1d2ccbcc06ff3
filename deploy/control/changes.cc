#include "deploy/control/changes.h"

#include <fmt/format.h>

#include <algorithm>

#include "deploy/gzip.h"
#include "deploy/outline.h"

namespace millrace {
namespace {

// Each part of a definition by its name, as text that changes whenever the part's meaning does.
using Parts = std::map<std::string, std::string>;

std::string textOf(const Setting& setting) {
  std::string text =
      fmt::format("{}:{}{}(", setting.text.size(), setting.text, static_cast<int>(setting.kind));
  for (const Setting& child : setting.children) text += child.key + "=" + textOf(child);
  return text + ")";
}

void addSettings(Parts& parts, const Bundle& bundle) {
  TopologyConfig config = bundle.topology.config;
  config.workers = 0;
  Keys keys;
  config.describe(keys);
  for (const Key& key : keys.all()) parts["setting " + key.name] = key.defaultText;
  for (const auto& [name, size] : config.groups)
    parts["group of workers " + name] = std::to_string(size);
  parts["setting fileRoots"] = fmt::format("{}", fmt::join(config.fileRoots, "\n"));
  // Relative paths start there.
  const std::string& file = bundle.record.main_file();
  parts["the file's folder"] = file.substr(0, file.rfind('/'));
}

Parts partsOf(const Bundle& bundle) {
  Parts parts;
  addSettings(parts, bundle);
  parts.insert(bundle.topology.code.begin(), bundle.topology.code.end());
  for (const auto& [path, file] : bundle.secrets.files()) {
    parts["file " + path] = fmt::format("{} {}", file.is_executable(), gunzipped(file.gzipped()));
  }
  for (const ComponentDefinition& component : bundle.topology.components) {
    const std::string name =
        (component.kind == ComponentKind::kSpout ? "spout " : "bolt ") + component.id;
    const uint32_t elasticMost = component.leastTasks > 0 ? component.parallelism : 0;
    parts[name] = fmt::format("{} {} {} {}", component.typeName, component.group,
                              component.leastTasks, elasticMost);
    for (const Setting& member : component.config.children)
      parts[name + ": " + member.key] = textOf(member);
  }
  for (const Edge& edge : bundle.topology.edges) {
    const std::string to =
        edge.to == Edge::kDiscard ? "discard" : bundle.topology.components[edge.to].id;
    parts[fmt::format("stream {}.{} -> {}", edge.origin.component, edge.origin.stream, to)] =
        fmt::format("{} {} {} {}", static_cast<int>(edge.grouping.type), edge.grouping.className,
                    textOf(edge.grouping.argument), fmt::join(edge.grouping.fields, "\n"));
  }
  return parts;
}

// The keys of a component that was added or removed go without saying.
void listMissing(const Parts& from, const Parts& in, std::string_view verb, Changes& changes) {
  for (const auto& [name, text] : from) {
    const size_t colon = name.find(": ");
    const bool ownerKept = colon == std::string::npos || name.starts_with("file ") ||
                           in.contains(name.substr(0, colon));
    if (!in.contains(name) && ownerKept) changes.lines.push_back(fmt::format("{} {}", verb, name));
  }
}

// Frames name edges by their numbers.
std::vector<std::string> edgeOrder(const proto::Status& outline) {
  std::vector<std::string> order;
  for (const proto::EdgeInfo& edge : outline.edges()) order.push_back(edge.SerializeAsString());
  return order;
}

}  // namespace

Changes changesBetween(const Bundle& running, const Bundle& submitted) {
  Changes changes;
  const Parts before = partsOf(running);
  const Parts after = partsOf(submitted);
  listMissing(before, after, "remove", changes);
  listMissing(after, before, "add", changes);
  for (const auto& [name, text] : after) {
    if (before.contains(name) && before.at(name) != text) changes.lines.push_back("change " + name);
  }
  const proto::Status old = outlineOf(running.topology, running.record.size());
  const proto::Status next = outlineOf(submitted.topology, submitted.record.size());
  if (changes.lines.empty() && edgeOrder(old) != edgeOrder(next)) {
    changes.lines.emplace_back("change the order of the streams");
  }
  changes.needsRestart = !changes.lines.empty();
  std::ranges::copy(sizeChanges(old, next), std::back_inserter(changes.lines));
  changes.unrelated = std::ranges::none_of(
      submitted.topology.components,
      [&](const auto& component) { return running.topology.find(component.id) != nullptr; });
  return changes;
}

std::vector<std::string> sizeChanges(const proto::Status& before, const proto::Status& after) {
  std::vector<std::string> lines;
  if (before.size().workers() != after.size().workers()) {
    lines.push_back(
        fmt::format("workers: {} -> {}", before.size().workers(), after.size().workers()));
  }
  for (const proto::ComponentInfo& next : after.components()) {
    const auto old = std::ranges::find(before.components(), next.id(), &proto::ComponentInfo::id);
    if (old == before.components().end()) continue;
    if (old->tasks() != next.tasks() || old->least_tasks() != next.least_tasks()) {
      lines.push_back(
          fmt::format("tasks of {}: {} -> {}", next.id(), tasksOf(*old), tasksOf(next)));
    }
  }
  return lines;
}

}  // namespace millrace
