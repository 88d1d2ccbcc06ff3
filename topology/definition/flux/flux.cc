#include "topology/definition/flux/flux.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "topology/api/topology.h"
#include "topology/base/text.h"
#include "topology/definition/flux/storm_classes.h"
#include "topology/definition/members.h"

namespace millrace::flux {
namespace {

using Kind = Setting::Kind;

constexpr std::string_view kJmsSpout = "org.apache.storm.jms.spout.JmsSpout";
constexpr std::string_view kShellSpout = "org.apache.storm.flux.wrappers.spouts.FluxShellSpout";
constexpr std::string_view kShellBolt = "org.apache.storm.flux.wrappers.bolts.FluxShellBolt";
constexpr std::string_view kLogBolt = "org.apache.storm.flux.wrappers.bolts.LogInfoBolt";

std::string streamOf(const Setting& wire) {
  const Setting* grouping = wire.find("grouping");
  const std::string name = grouping != nullptr && grouping->find("streamId") != nullptr
                               ? textAt(*grouping, "streamId")
                               : textAt(wire, "stream");
  return name.empty() ? "default" : name;
}

// The streams that a shell component declares, each with its list of fields.
std::map<std::string, Setting> outputsOf(const Setting& entry) {
  std::map<std::string, Setting> outputs;
  if (const Setting* fields = entry.find("outputFields")) outputs["default"] = *fields;
  if (const Setting* named = entry.find("outputStreams")) {
    for (const Setting& stream : named->children) outputs[stream.key] = stream;
  }
  return outputs;
}

class Translation {
 public:
  Translation(Setting& root, Problems& problems)
      : root_(root), problems_(problems), objects_(itemsAt(root, "components"), problems) {}

  void run() {
    takeMember(root_, "components");
    if (const auto hooks = takeMember(root_, "workerHooks")) {
      problems_.error(hooks->place,
                      "Millrace has no worker hooks; do that work in a component's open and close");
    }
    wires_ = itemsAt(root_, "streams");
    forEachEntry([&](Setting& entry, ComponentKind kind) { translateEntry(entry, kind); });
    forEachEntry([&](Setting& entry, ComponentKind kind) {
      if (shells_.contains(textAt(entry, "id"))) completeShell(entry, kind);
    });
    for (Setting& wire : wires_) translateGrouping(wire);
    takeMember(root_, "streams");
    ensureMember(root_, "streams", Kind::kList).children = std::move(wires_);
    if (Setting* config = findMember(root_, "config")) dropForeignSettings(*config);
  }

 private:
  void forEachEntry(const std::function<void(Setting&, ComponentKind)>& visit) {
    for (const auto kind : {ComponentKind::kSpout, ComponentKind::kBolt}) {
      Setting* list = findMember(root_, kind == ComponentKind::kSpout ? "spouts" : "bolts");
      if (list == nullptr) continue;
      for (Setting& entry : list->children) visit(entry, kind);
    }
  }

  void translateEntry(Setting& entry, ComponentKind kind) {
    if (entry.find("className") != nullptr && entry.find("type") == nullptr) {
      for (const char* key : {"numTasks", "onHeapMemoryLoad", "offHeapMemoryLoad", "cpuLoad"})
        takeMember(entry, key);
      const Object object = Object::takeFrom(entry, problems_);
      addMember(entry, "type", Setting::scalar({}, addKeys(object, kind, entry), entry.place));
    }
    outputs_[textAt(entry, "id")] = outputsOf(entry);
  }

  // Gives the type.
  std::string addKeys(const Object& object, ComponentKind kind, Setting& entry) {
    const bool isSpout = kind == ComponentKind::kSpout;
    const std::optional<Setting> config = takeMember(entry, "config");
    if (object.className == (isSpout ? kShellSpout : kShellBolt)) {
      if (config) addMember(entry, "conf", *config);
      addShellKeys(object, entry, problems_);
      shells_.insert(textAt(entry, "id"));
      return "shell";
    }
    if (config) problems_.warn(config->place, "is ignored, since only shell components have one");
    if (isSpout && object.className == kJmsSpout) {
      addJmsSpoutKeys(object, objects_, entry, problems_);
      return "jms";
    }
    if (!isSpout && object.className == kLogBolt) return "log";
    if (findComponentType(kind, object.className) == nullptr) object.reportMissing(problems_);
    object.addCallsAsKeys(entry);
    if (!object.constructorArguments.empty()) {
      addMember(
          entry, "constructorArgs",
          {.kind = Kind::kList, .children = object.constructorArguments, .place = object.place});
    }
    return object.className;
  }

  void completeShell(Setting& entry, ComponentKind kind) {
    if (const Setting* config = root_.find("config")) {
      Setting& conf = ensureMember(entry, "conf", Kind::kMap);
      for (const Setting& member : config->children) addMember(conf, member.key, member);
    }
    if (kind == ComponentKind::kBolt && entry.find("inputFields") == nullptr) addInputFields(entry);
    const std::string id = textAt(entry, "id");
    for (const auto& output : outputs_[id]) {
      const auto carriesIt = [&](const Setting& wire) {
        return textAt(wire, "from") == id && streamOf(wire) == output.first;
      };
      if (std::ranges::any_of(wires_, carriesIt)) continue;
      problems_.warn(
          entry.place,
          fmt::format("nothing consumes the stream \"{}\", so it is discarded, as in Storm",
                      output.first));
      wires_.push_back({.kind = Kind::kMap,
                        .children = {Setting::scalar("from", id, entry.place),
                                     Setting::scalar("stream", output.first, entry.place),
                                     Setting::scalar("to", "discard", entry.place)},
                        .place = entry.place});
    }
  }

  // In Storm a bolt gets whatever fields its sources declare.
  void addInputFields(Setting& entry) {
    std::set<std::vector<std::string>> kinds;
    Setting fields;
    for (const Setting& wire : wires_) {
      if (textAt(wire, "to") != textAt(entry, "id")) continue;
      const auto& outputs = outputs_[textAt(wire, "from")];
      const auto declared = outputs.find(streamOf(wire));
      fields =
          declared != outputs.end() ? declared->second : Setting::scalar({}, "body", entry.place);
      std::vector<std::string> names;
      Problems reportedAtTheSource;
      ValueType<std::vector<std::string>>::read(fields, names, reportedAtTheSource);
      kinds.insert(std::move(names));
    }
    if (kinds.size() == 1) addMember(entry, "inputFields", fields);
    if (kinds.size() > 1) {
      problems_.error(
          entry.place,
          "its inputs have different fields; add inputFields, with all that the program reads");
    }
  }

  void translateGrouping(Setting& wire) {
    Setting* grouping = findMember(wire, "grouping");
    std::optional<Setting> custom =
        grouping != nullptr ? takeMember(*grouping, "customClass") : std::nullopt;
    if (!custom) return;
    const Object object = Object::takeFrom(*custom, problems_);
    if (object.className == "org.apache.storm.grouping.PartialKeyGrouping") {
      return problems_.error(object.place,
                             "write this grouping as {type: PARTIAL_KEY, args: [FIELD]}");
    }
    addMember(*grouping, "className", Setting::scalar({}, object.className, object.place));
    addMember(*grouping, "argument", object.argument());
  }

  // Storm's config takes any key, and shell components have been given them all.
  void dropForeignSettings(Setting& config) {
    TopologyConfig blank;
    Keys keys;
    blank.describe(keys);
    std::vector<std::string> names = keys.ignoredNames();
    for (const Key& key : keys.all()) names.push_back(key.name);
    std::erase_if(config.children, [&](const Setting& member) {
      if (keys.match(member.key) != nullptr || std::ranges::count(names, member.key) > 0)
        return false;
      const std::optional<std::string> near = nearest(member.key, names);
      if (near || shells_.empty()) {
        problems_.warn(member.place,
                       "means nothing to Millrace" +
                           (near ? fmt::format("; did you mean \"{}\"?", *near) : ""));
      }
      return true;
    });
  }

  Setting& root_;
  Problems& problems_;
  Objects objects_;
  std::vector<Setting> wires_;
  std::set<std::string> shells_;
  std::map<std::string, std::map<std::string, Setting>> outputs_;
};

}  // namespace

bool isFlux(const Setting& root) {
  const auto namesClass = [](const Setting& entry) {
    return entry.find("className") != nullptr && entry.find("type") == nullptr;
  };
  const auto hasCustomClass = [](const Setting& wire) {
    return wire.find("grouping") != nullptr &&
           wire.find("grouping")->find("customClass") != nullptr;
  };
  if (root.find("type") != nullptr || root.find("file") != nullptr) return false;
  return root.find("components") != nullptr || root.find("workerHooks") != nullptr ||
         std::ranges::any_of(itemsAt(root, "spouts"), namesClass) ||
         std::ranges::any_of(itemsAt(root, "bolts"), namesClass) ||
         std::ranges::any_of(itemsAt(root, "streams"), hasCustomClass);
}

void translate(Setting& root, Problems& problems) {
  Translation(root, problems).run();
}

}  // namespace millrace::flux
