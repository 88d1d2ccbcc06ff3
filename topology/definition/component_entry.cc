#include "topology/definition/component_entry.h"

#include <fmt/format.h>

#include <algorithm>

#include "topology/base/text.h"
#include "topology/config/sources.h"

namespace millrace {

template <>
struct ValueType<Parallelism> : PlainValueType {
  static std::string name() { return "integer or map"; }
  static std::string show(const Parallelism& value) { return std::to_string(value.most); }
  static void read(const Setting& setting, Parallelism& value, Problems& problems) {
    if (!setting.isMap()) return ValueType<uint32_t>::read(setting, value.most, problems);
    Keys keys;
    value.describe(keys);
    keys.read(setting, problems);
    value.check(Given(setting, keys, problems));
  }
};

namespace {

// Moves the members that are the entry's own, or slips for them, out of `config`. A key that the
// component's type declares is left to it.
Setting takeEntryMembers(Setting& config, ComponentKind kind, const Keys& entryKeys) {
  const Setting* typeName = config.find("type");
  const ComponentType* type =
      typeName != nullptr ? findComponentType(kind, typeName->text) : nullptr;
  std::unique_ptr<Component> sample;
  Keys typeKeys;
  try {
    if (type != nullptr) (sample = type->make())->describe(typeKeys);
  } catch (...) {
    typeKeys = {};  // Draft::add meets the same exception, and reports it.
  }
  const std::vector<std::string> slipsFor{"type", "parallelism", "file"};
  const auto staysInConfig = [&](const Setting& member) {
    if (sameKey(member.key, "id") || sameKey(member.key, "type")) return false;
    return typeKeys.match(member.key) != nullptr ||
           (entryKeys.match(member.key) == nullptr && !nearest(member.key, slipsFor));
  };
  Setting own{.kind = Setting::Kind::kMap, .place = config.place};
  for (Setting& member : std::exchange(config.children, {})) {
    (staysInConfig(member) ? config : own).children.push_back(std::move(member));
  }
  return own;
}

std::optional<Imported> importFiles(const std::vector<std::string>& files, const Place& place,
                                    Problems& problems) {
  const size_t errors = problems.errorCount();
  Imported all;
  for (const std::string& file : files) {
    const Result<Document> document = Sources::read(place.resolve(file));
    if (!document) {
      problems.error(place, document.error().message + "; the path starts at this file's folder");
    } else if (const auto imported = importDocument(*document, problems)) {
      std::ranges::copy(imported->bolts, std::back_inserter(all.bolts));
      std::ranges::copy(imported->pipelines, std::back_inserter(all.pipelines));
    } else if (parseSettings(*document, problems)) {
      problems.error(place, fmt::format("{} is neither a QBroker node nor an Aspire component; put "
                                        "the bolt's keys here instead",
                                        file));
    }
  }
  if (problems.errorCount() > errors && all.bolts.empty()) return std::nullopt;
  return all;
}

// Keys written beside `file` replace those in it.
void adopt(const ImportedBolt& bolt, const Given& given, ComponentDefinition& component) {
  if (!component.typeName.empty() && !sameKey(component.typeName, bolt.type)) {
    given.error("type", fmt::format("the file holds a bolt of type \"{}\"; change the type to that",
                                    bolt.type));
  }
  component.typeName = bolt.type;
  const Setting written = component.config;
  for (const Setting& member : bolt.config.children) {
    if (written.find(member.key) == nullptr) component.config.children.push_back(member);
  }
}

}  // namespace

void Parallelism::describe(Keys& keys) {
  least = 1;
  keys.optional("min", least, "How many tasks always run.");
  keys.required("max", most, "How many may run under load.");
}

void Parallelism::check(const Given& given) const {
  if (least < 1 || least > most) given.error("min", "must be from 1 to max");
}

void EntryKeys::describe(Keys& keys) {
  keys.required("id", id, "The name that streams and counts use for it.");
  keys.optional("type", type, "What kind of spout or bolt it is.");
  keys.optional("parallelism", parallelism,
                "How many tasks run it. With `{min: 1, max: 8}`, a bolt adds and retires tasks as "
                "the load changes.");
  keys.optional("group", group, "Keeps it to the workers of one of `topology.worker.groups`.");
  keys.optional("file", files,
                "A QBroker node or Aspire file that gives its type and keys. Keys written here "
                "replace those in the file.");
  keys.optional("component", component, "Which component of that file, if it has several.");
  keys.optional("pipeline", pipeline,
                "For the type `pipeline`: the one that input enters, if not the default.");
}

std::optional<PipelineUse> readComponentEntry(const Setting& entry, ComponentKind kind,
                                              Draft& draft, Problems& problems) {
  if (!expectMap(entry, problems)) return std::nullopt;
  EntryKeys read;
  Keys keys;
  read.describe(keys);
  Setting config = entry;
  const Setting own = takeEntryMembers(config, kind, keys);
  keys.read(own, problems);
  const Given given(own, keys, problems);
  ComponentDefinition component{
      read.id, kind, read.type, {}, std::move(config), read.parallelism.most};
  component.leastTasks = read.parallelism.least;
  component.group = read.group;

  if (read.files.empty()) {
    if (read.type.empty())
      given.error("type", "\"type\" is missing; `millrace components` lists them");
    if (sameKey(read.type, "pipeline")) {
      given.error("type", "\"file\" is missing; name the Aspire file that holds the pipeline");
      component.typeName.clear();
    }
  } else if (auto imported = importFiles(read.files, given.place("file"), problems); !imported) {
    component.typeName.clear();
  } else if (sameKey(read.type, "pipeline") ||
             (read.type.empty() && read.component.empty() && !imported->pipelines.empty())) {
    for (const Setting& member : component.config.children) {
      problems.error(member.place, "a pipeline has no such key; set it on the bolt of a stage");
    }
    if (given.has("parallelism")) given.error("parallelism", "set it on the bolt of each stage");
    return PipelineUse{read.id, read.pipeline, *std::move(imported), entry.place};
  } else {
    const bool byId = read.component.empty() &&
                      std::ranges::count(imported->bolts, read.id, &ImportedBolt::id) > 0;
    const ImportedBolt* bolt =
        chooseImported(*imported, byId ? read.id : read.component, given.place("file"), problems);
    if (bolt != nullptr) {
      adopt(*bolt, given, component);
    } else {
      component.typeName.clear();
    }
  }
  draft.add(std::move(component), problems);
  return std::nullopt;
}

const ImportedBolt* chooseImported(const Imported& imported, const std::string& name,
                                   const Place& place, Problems& problems) {
  if (name.empty() && imported.bolts.size() == 1) return &imported.bolts.front();
  std::vector<std::string> names;
  for (const ImportedBolt& bolt : imported.bolts) {
    if (bolt.id == name) return &bolt;
    names.push_back(bolt.id);
  }
  if (names.empty()) {
    if (problems.errorCount() == 0) problems.error(place, "holds no component that Millrace has");
  } else if (name.empty()) {
    problems.error(place,
                   fmt::format("holds several components ({}); choose one with \"component\" "
                               "in a topology, or --bolt for try",
                               fmt::join(names, ", ")));
  } else {
    problems.error(place,
                   fmt::format("holds no component \"{}\"; {}", name, suggestion(name, names)));
  }
  return nullptr;
}

}  // namespace millrace
