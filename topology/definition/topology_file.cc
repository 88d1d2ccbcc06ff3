#include "topology/definition/topology_file.h"

#include <algorithm>
#include <filesystem>

#include "topology/api/topology_source.h"
#include "topology/base/thrown.h"
#include "topology/config/sources.h"
#include "topology/definition/component_entry.h"
#include "topology/definition/members.h"
#include "topology/definition/root.h"

namespace millrace {
namespace {

struct GroupingEntry {
  Grouping grouping;
  std::string stream;

  void describe(Keys& keys) {
    keys.optional("type", grouping.type, "How tuples are shared among the bolt's tasks.");
    keys.optional("args", grouping.fields,
                  "For FIELDS and PARTIAL_KEY: the properties or headers to group by, or `body`.");
    keys.optional("className", grouping.className,
                  "For CUSTOM: the grouping that a plug-in registers.");
    keys.optional("argument", grouping.argument, "What that class is made from.");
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

struct SourceEntry {
  std::string className;
  Setting argument;
  std::string digest;

  void describe(Keys& keys) {
    keys.required("className", className, "What a TopologySource is registered as.");
    keys.optional("argument", argument, "What that class is made from.").alias("constructorArgs");
    keys.optional("digest", digest,
                  "Any text. `submit` restarts the topology when it has changed.");
    keys.ignored({"methodName"});
  }
};

// An item of `ship`.
struct ShippedPath {};

}  // namespace

template <>
struct ValueType<ShippedPath> : PlainValueType {
  static std::string name() { return "text"; }
  static void read(const Setting& setting, ShippedPath& /*path*/, Problems& problems) {
    if (!expectScalar(setting, problems)) return;
    if (setting.text.empty() || setting.text.starts_with('/')) {
      return problems.error(setting.place, "give a path that starts at this file's folder");
    }
    Sources::note({RunTimeFile::Kind::kListed, setting.place.resolve(setting.text), setting.place});
  }
};

namespace {

struct TopologyEntry {
  std::string name;
  TopologyConfig config;
  std::vector<std::string> fileRoots;
  std::vector<Setting> spouts;
  std::vector<Setting> bolts;
  std::vector<StreamEntry> streams;
  std::optional<SourceEntry> source;
  std::vector<ShippedPath> shipped;
  // Only for the docs and the schema: readRoot has dealt with these.
  std::vector<std::string> plugins;
  std::vector<Include> includes;

  void describe(Keys& keys) {
    keys.optional("name", name, "The topology's name. Without this, the file's.");
    keys.optional("config", config, "Settings for the whole topology.");
    keys.optional("fileRoots", fileRoots, "Adds to the `fileRoots` under `config`.");
    keys.optional("spouts", spouts, "Where messages come from.");
    keys.optional("bolts", bolts, "What is done with them.");
    keys.optional("streams", streams, "Which component feeds which.");
    keys.optional("plugins", plugins,
                  "Libraries of your own C++ classes, from this file's folder.");
    keys.optional("ship", shipped,
                  "Files and folders that its commands need, for `submit` to take to a cluster.");
    keys.optional("includes", includes, "Other files, whose keys are added to this one's.");
    keys.optional("topologySource", source,
                  "A topology in code, in place of `spouts`, `bolts` and `streams`.");
  }

  void check(const Given& given) {
    for (const std::string& root : fileRoots)
      config.fileRoots.push_back(given.place().resolve(root));
    if (name.empty()) name = std::filesystem::path(given.place().file->path).stem();
  }
};

// The file's name and settings prevail over those in the code.
Draft readFromSource(Setting root, Problems& problems) {
  const std::optional<Setting> config = takeMember(root, "config");
  TopologyEntry entry;
  ValueType<TopologyEntry>::read(root, entry, problems);
  const Place& place = root.find("topologySource")->place;
  if (!entry.spouts.empty() || !entry.bolts.empty() || !entry.streams.empty()) {
    problems.error(place, "takes the place of spouts, bolts and streams; remove those");
  }
  TopologyBuilder builder(entry.name);
  const SourceEntry& named = *entry.source;
  if (named.className == kOwnTopologyClass &&
      std::ranges::count(classNames(TopologySource::kKindName), kOwnTopologyClass) == 0) {
    problems.error({}, "this topology is built into a program; give that program this command");
    return {};
  }
  try {
    if (const auto source =
            makeClass<TopologySource>(named.className, place, named.argument, problems)) {
      source->build(builder);
    }
  } catch (...) {
    problems.error(place, "its class threw: " + whatWasThrown());
  }
  Draft draft = builder.draft({place.file}, config ? &*config : nullptr, problems);
  if (root.find("name") != nullptr) draft.name = entry.name;
  std::ranges::copy(entry.config.fileRoots, std::back_inserter(draft.config.fileRoots));
  draft.code.emplace_back("the code of " + named.className, named.digest);
  return draft;
}

}  // namespace

Draft readTopology(const Setting& root, Problems& problems) {
  if (root.find("topologySource") != nullptr) return readFromSource(root, problems);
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
  expandPipelines(pipelines, draft, problems);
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
  const std::optional<Root> root = readRoot(document, problems);
  if (!root) return std::nullopt;
  Draft draft = readTopology(root->setting, problems);
  // With no topology from its source, there is no wiring to complain of.
  if (root->setting.find("topologySource") != nullptr && problems.errorCount() > 0)
    return std::nullopt;
  std::ranges::copy(root->code, std::back_inserter(draft.code));
  return connect(std::move(draft), problems);
}

void describeTopologyFile(Keys& keys) {
  ValueType<TopologyEntry>::describeNested(keys);
}

}  // namespace millrace
