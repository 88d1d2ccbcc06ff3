#include "topology/definition/topology_file.h"

#include <algorithm>
#include <filesystem>

#include "topology/definition/component_entry.h"

namespace millrace {
namespace {

struct GroupingEntry {
  Grouping grouping;
  std::string stream;

  void describe(Keys& keys) {
    keys.optional("type", grouping.type, "How tuples are shared among the bolt's tasks.");
    keys.optional("args", grouping.fields,
                  "For FIELDS and PARTIAL_KEY: the properties or headers to group by, or `body`.");
    keys.optional("streamId", stream, "Flux's place for `stream`.");
  }
};

}  // namespace

// `grouping: GLOBAL` is short for `grouping: {type: GLOBAL}`.
template <>
struct ValueType<std::optional<GroupingEntry>> : ValueType<GroupingEntry> {
  static void read(const Setting& setting, std::optional<GroupingEntry>& entry,
                   Problems& problems) {
    if (setting.isScalar()) {
      ValueType<GroupingType>::read(setting, entry.emplace().grouping.type, problems);
    } else {
      ValueType<GroupingEntry>::read(setting, entry.emplace(), problems);
    }
  }
};

namespace {

struct StreamEntry {
  Wire wire;
  std::optional<GroupingEntry> grouping;

  void describe(Keys& keys) {
    keys.required("from", wire.from, "The id of the spout or bolt that emits.");
    keys.optional("stream", wire.stream,
                  "Which of its streams. Without this: `default`, or else the first outlink.");
    keys.required("to", wire.to, "The id of the bolt that consumes, or `discard`.");
    keys.optional("grouping", grouping, "A grouping, or just its type.");
    keys.ignored({"name"});
  }

  void check(const Given& given) {
    wire.place = given.place();
    if (!grouping) return;
    wire.grouping = grouping->grouping;
    if (wire.stream.empty()) wire.stream = grouping->stream;
    if (!grouping->stream.empty() && grouping->stream != wire.stream) {
      given.error("stream", "differs from the grouping's streamId; remove one of the two");
    }
  }
};

struct TopologyEntry {
  std::string name;
  TopologyConfig config;
  std::vector<std::string> fileRoots;
  std::vector<Setting> spouts;
  std::vector<Setting> bolts;
  std::vector<StreamEntry> streams;

  void describe(Keys& keys) {
    keys.optional("name", name, "The topology's name. Without this, the file's.");
    keys.optional("config", config, "Settings for the whole topology.");
    keys.optional("fileRoots", fileRoots, "Adds to the `fileRoots` under `config`.");
    keys.optional("spouts", spouts, "Where messages come from.");
    keys.optional("bolts", bolts, "What is done with them.");
    keys.optional("streams", streams, "Which component feeds which.");
  }

  void check(const Given& given) {
    for (const std::string& root : fileRoots)
      config.fileRoots.push_back(given.place().resolve(root));
    if (name.empty()) name = std::filesystem::path(given.place().file->path).stem();
  }
};

}  // namespace

Draft readTopology(const Setting& root, Problems& problems) {
  TopologyEntry entry;
  ValueType<TopologyEntry>::read(root, entry, problems);
  Draft draft{.name = entry.name, .config = entry.config, .place = root.place};
  for (const StreamEntry& stream : entry.streams) draft.wires.push_back(stream.wire);
  for (const Setting& spout : entry.spouts) {
    if (readComponentEntry(spout, ComponentKind::kSpout, draft, problems)) {
      problems.error(spout.place, "a pipeline is no source of messages; move it to \"bolts\"");
    }
  }
  std::vector<PipelineUse> pipelines;
  for (const Setting& bolt : entry.bolts) {
    if (auto use = readComponentEntry(bolt, ComponentKind::kBolt, draft, problems)) {
      pipelines.push_back(*std::move(use));
    }
  }
  for (const PipelineUse& use : pipelines) expandPipeline(use, draft, problems);
  return draft;
}

std::optional<Topology> loadTopology(const Document& document, Problems& problems) {
  Problems ignored;
  if (importDocument(document, ignored)) {
    problems.error({document.file},
                   "this is a bolt's file, not a topology; run it with `millrace "
                   "try`, or name it in a topology's bolts with \"file\"");
    return std::nullopt;
  }
  std::optional<Setting> root = parseSettings(document, problems);
  if (!root || !expectMap(*root, problems)) return std::nullopt;
  expandVariables(*root, problems);
  return connect(readTopology(*root, problems), problems);
}

void describeTopologyFile(Keys& keys) {
  ValueType<TopologyEntry>::describeNested(keys);
}

}  // namespace millrace
