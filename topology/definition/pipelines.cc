#include "topology/definition/pipelines.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "topology/base/text.h"

namespace millrace {
namespace {

// A manager is referred to by a path, whose last part is its name.
std::string_view managerName(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

// What all of a topology's pipelines have made of each name so far.
struct Stages {
  std::map<std::string, int> uses;
  std::set<std::string> imported;
};

class Expansion {
 public:
  Expansion(const PipelineUse& use, Stages& stages, Draft& draft, Problems& problems)
      : use_(use), stages_(stages), draft_(draft), problems_(problems) {}

  std::vector<Wire> run() {
    std::vector<Wire> outer = std::exchange(draft_.wires, {});
    const Pipeline* first = entryPipeline();
    const std::string entry = first != nullptr ? enter(*first) : "";
    for (Wire& wire : outer) {
      if (wire.to == use_.id) wire.to = entry;
      if (wire.from != use_.id) {
        draft_.wires.push_back(std::move(wire));
      } else if (!entry.empty()) {
        wireExits(wire);
      }
    }
    std::vector<Wire> loose;
    for (const Exit& exit : exits_) {
      if (!exit.wired) loose.push_back({exit.bolt, exit.stream});
    }
    return loose;
  }

 private:
  // A stage's stream that no branch takes. It leaves the graph under any of `names`.
  struct Exit {
    std::string bolt;
    std::string stream;
    std::vector<std::string> names;
    bool wired = false;
  };

  std::vector<std::string> pipelineNames() const {
    std::vector<std::string> names;
    names.reserve(use_.imported.pipelines.size());
    for (const Pipeline& pipeline : use_.imported.pipelines) names.push_back(pipeline.name);
    return names;
  }

  const Pipeline* entryPipeline() {
    const auto& all = use_.imported.pipelines;
    const auto found = use_.entry.empty() ? std::ranges::find(all, true, &Pipeline::isDefault)
                                          : std::ranges::find(all, use_.entry, &Pipeline::name);
    if (found != all.end()) return &*found;
    if (use_.entry.empty() && !all.empty()) return &all.front();
    problems_.error(use_.place, all.empty()
                                    ? "its file has no <pipeline>"
                                    : fmt::format("no pipeline is called \"{}\"; {}", use_.entry,
                                                  suggestion(use_.entry, pipelineNames())));
    return nullptr;
  }

  // The bolt that a branch leads to: the start of a pipeline, or else a bolt of that name.
  std::string follow(const Pipeline::Branch& branch, const Pipeline& from) {
    const std::string_view manager =
        managerName(branch.manager.empty() ? from.manager : branch.manager);
    const Pipeline* unmanaged = nullptr;
    for (const Pipeline& pipeline : use_.imported.pipelines) {
      if (branch.pipeline.empty() ? !pipeline.isDefault : pipeline.name != branch.pipeline)
        continue;
      if (managerName(pipeline.manager) == manager) return enter(pipeline);
      if (pipeline.manager.empty()) unmanaged = &pipeline;
    }
    if (unmanaged != nullptr) return enter(*unmanaged);
    if (branch.pipeline.empty()) {
      // With no manager either, the importer has said what is missing.
      if (branch.manager.empty()) return {};
      problems_.error(branch.place,
                      fmt::format("found no default pipeline of the manager \"{}\"; add the file "
                                  "that holds it to \"file\", or name a pipeline",
                                  branch.manager));
      return {};
    }
    if (draft_.find(branch.pipeline) != nullptr) return branch.pipeline;
    problems_.error(branch.place,
                    fmt::format("no pipeline or bolt is called \"{}\"; add the file that holds it "
                                "to \"file\", or a bolt with that id",
                                branch.pipeline));
    return {};
  }

  // Each use of a component is a bolt of its own, since each leads somewhere else.
  std::string stageBolt(const Pipeline::Stage& stage, const Pipeline& pipeline) {
    const int use = ++stages_.uses[stage.bolt];
    std::string id =
        use == 1 ? stage.bolt : fmt::format("{}.{}.{}", pipeline.name, stage.bolt, use);
    if (const ImportedBolt* bolt = toImport(stage.bolt)) {
      draft_.add({.id = id, .typeName = bolt->type, .config = bolt->config}, problems_);
      stages_.imported.insert(stage.bolt);
      importedAs_[stage.bolt] = id;
      return draft_.find(id) != nullptr ? id : "";
    }
    const ComponentDefinition* known =
        draft_.find(importedAs_.contains(stage.bolt) ? importedAs_[stage.bolt] : stage.bolt);
    if (known == nullptr) {
      problems_.error(stage.place,
                      fmt::format("no bolt is called \"{0}\"; add one to the topology's bolts with "
                                  "id: {0}",
                                  stage.bolt));
      return {};
    }
    if (use == 1) return id;
    if (draft_.doubtful.contains(known->id)) draft_.doubtful.insert(id);
    ComponentDefinition copy = *known;
    copy.id = id;
    return draft_.components.emplace_back(std::move(copy)).id;
  }

  // The topology's own bolt of that name prevails, but not one from another entry's files.
  const ImportedBolt* toImport(const std::string& name) const {
    const bool isTopologys = draft_.find(name) != nullptr && !stages_.imported.contains(name);
    if (isTopologys || importedAs_.contains(name)) return nullptr;
    const auto found = std::ranges::find(use_.imported.bolts, name, &ImportedBolt::id);
    return found != use_.imported.bolts.end() ? &*found : nullptr;
  }

  // Wires a pipeline, once, and returns its first bolt.
  std::string enter(const Pipeline& pipeline) {
    if (const auto known = entries_.find(&pipeline); known != entries_.end()) return known->second;
    std::vector<std::string> bolts;
    for (const Pipeline::Stage& stage : pipeline.stages) {
      if (std::string bolt = stageBolt(stage, pipeline); !bolt.empty()) bolts.push_back(bolt);
    }
    if (pipeline.stages.empty()) problems_.error(pipeline.place, "has no stages; add one");
    entries_[&pipeline] = bolts.empty() ? "" : bolts.front();
    for (size_t index = 0; index < bolts.size(); ++index) {
      const std::string next = index + 1 < bolts.size() ? bolts[index + 1] : "";
      // A copy, since following a branch adds components.
      const Declaration declaration = draft_.find(bolts[index])->declaration;
      if (declaration.streams.empty() && !next.empty() && !draft_.doubtful.contains(bolts[index])) {
        problems_.error(pipeline.place, fmt::format("\"{}\" emits nothing, so it can only be the "
                                                    "last stage",
                                                    bolts[index]));
      }
      for (const StreamDeclaration& stream : declaration.streams) {
        wireStream(pipeline, bolts[index], stream, next);
      }
    }
    return entries_[&pipeline];
  }

  void wireStream(const Pipeline& pipeline, const std::string& bolt,
                  const StreamDeclaration& stream, const std::string& next) {
    std::vector<std::string> names{stream.name};
    if (stream.role == StreamRole::kError) names.emplace_back("onError");
    if (stream.role == StreamRole::kOnward) {
      if (!next.empty())
        return draft_.wires.push_back({bolt, stream.name, next, {}, pipeline.place});
      names = {"onComplete", "default", pipeline.name};
    }
    for (const std::string& name : names) {
      const auto branch = std::ranges::find(pipeline.branches, name, &Pipeline::Branch::event);
      if (branch == pipeline.branches.end()) continue;
      const std::string to = follow(*branch, pipeline);
      return draft_.wires.push_back({bolt, stream.name, to, {}, branch->place});
    }
    exits_.push_back({bolt, stream.name, std::move(names)});
  }

  void wireExits(const Wire& wire) {
    const std::string wanted = wire.stream.empty() ? "default" : wire.stream;
    std::set<std::string> names;
    for (Exit& exit : exits_) {
      names.insert(exit.names.begin(), exit.names.end());
      if (std::ranges::count(exit.names, wanted) == 0) continue;
      exit.wired = true;
      draft_.wires.push_back({exit.bolt, exit.stream, wire.to, wire.grouping, wire.place});
    }
    if (names.contains(wanted)) return;
    problems_.error(wire.place,
                    fmt::format("\"{}\" has no stream \"{}\"; {}", use_.id, wanted,
                                suggestion(wanted, std::vector(names.begin(), names.end()))));
  }

  const PipelineUse& use_;
  Stages& stages_;
  Draft& draft_;
  Problems& problems_;
  std::map<const Pipeline*, std::string> entries_;
  // The id of the first bolt made from each component of this entry's files.
  std::map<std::string, std::string> importedAs_;
  std::vector<Exit> exits_;
};

}  // namespace

std::vector<Wire> expandPipelines(std::span<const PipelineUse> uses, Draft& draft,
                                  Problems& problems) {
  Stages stages;
  std::vector<Wire> loose;
  for (const PipelineUse& use : uses) {
    std::ranges::move(Expansion(use, stages, draft, problems).run(), std::back_inserter(loose));
  }
  return loose;
}

}  // namespace millrace
