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

class Expansion {
 public:
  Expansion(const PipelineUse& use, Draft& draft, Problems& problems)
      : use_(use), draft_(draft), problems_(problems) {}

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
    if (draft_.find(branch.pipeline) != nullptr) return branch.pipeline;
    problems_.error(branch.place,
                    fmt::format("no pipeline or bolt is called \"{}\"; add the file that holds it "
                                "to \"file\", or a bolt with that id",
                                branch.pipeline));
    return {};
  }

  // Each use of a component is a bolt of its own, since each leads somewhere else.
  std::string stageBolt(const Pipeline::Stage& stage, const Pipeline& pipeline) {
    if (const ComponentDefinition* known = draft_.find(stage.bolt)) {
      const int earlierUses = uses_[stage.bolt]++;
      if (earlierUses == 0) return stage.bolt;
      ComponentDefinition copy = *known;
      copy.id = fmt::format("{}.{}.{}", pipeline.name, stage.bolt, earlierUses + 1);
      if (draft_.doubtful.contains(stage.bolt)) draft_.doubtful.insert(copy.id);
      return draft_.components.emplace_back(std::move(copy)).id;
    }
    const auto& bolts = use_.imported.bolts;
    if (const auto bolt = std::ranges::find(bolts, stage.bolt, &ImportedBolt::id);
        bolt != bolts.end()) {
      draft_.add({.id = bolt->id, .typeName = bolt->type, .config = bolt->config}, problems_);
      ++uses_[stage.bolt];
      return draft_.find(bolt->id) != nullptr ? bolt->id : "";
    }
    problems_.error(stage.place, fmt::format("no bolt is called \"{0}\"; add one to the topology's "
                                             "bolts with id: {0}",
                                             stage.bolt));
    return {};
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
  Draft& draft_;
  Problems& problems_;
  std::map<const Pipeline*, std::string> entries_;
  std::map<std::string, int> uses_;
  std::vector<Exit> exits_;
};

}  // namespace

std::vector<Wire> expandPipeline(const PipelineUse& use, Draft& draft, Problems& problems) {
  return Expansion(use, draft, problems).run();
}

}  // namespace millrace
