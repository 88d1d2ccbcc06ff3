#include "topology/definition/trial_draft.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "topology/base/text.h"
#include "topology/definition/component_entry.h"
#include "topology/definition/plugins.h"
#include "topology/definition/root.h"
#include "topology/definition/topology_file.h"

namespace millrace {
namespace {

constexpr std::string_view kSampleSpout = "(samples)";

std::string stemOf(const Document& document) {
  return std::filesystem::path(document.file->path).stem();
}

TrialDraft fedBySamples(Draft draft, const std::string& bolt) {
  const std::string spout(kSampleSpout);
  draft.components.push_back({.id = spout, .kind = ComponentKind::kSpout, .declaration = {{{}}}});
  draft.wires.push_back({spout, {}, bolt});
  return {std::move(draft), spout};
}

std::optional<TrialDraft> loneBolt(Draft draft) {
  if (draft.components.empty()) return std::nullopt;
  const ComponentDefinition bolt = draft.components.front();
  for (const StreamDeclaration& stream : bolt.declaration.streams) {
    draft.wires.push_back({bolt.id, stream.name, std::string(kDiscardName)});
  }
  return fedBySamples(std::move(draft), bolt.id);
}

TrialDraft lonePipeline(const PipelineUse& use, Draft draft, Problems& problems) {
  TrialDraft trial = fedBySamples(std::move(draft), use.id);
  for (Wire& loose : expandPipelines({&use, 1}, trial.draft, problems)) {
    loose.to = kDiscardName;
    trial.draft.wires.push_back(std::move(loose));
  }
  return trial;
}

std::optional<TrialDraft> fromImported(const Document& document, Imported imported,
                                       const std::string& only, Problems& problems) {
  Draft draft{.name = stemOf(document), .place = {document.file}};
  const bool namesPipeline = std::ranges::count(imported.pipelines, only, &Pipeline::name) > 0;
  if (!imported.pipelines.empty() && (only.empty() || namesPipeline)) {
    const PipelineUse use{"(pipeline)", only, std::move(imported), draft.place};
    return lonePipeline(use, std::move(draft), problems);
  }
  const ImportedBolt* bolt = chooseImported(imported, only, draft.place, problems);
  if (bolt == nullptr) return std::nullopt;
  const std::string id = bolt->id.empty() || bolt->id == kDiscardName ? bolt->type : bolt->id;
  draft.add({.id = id, .typeName = bolt->type, .config = bolt->config}, problems);
  return loneBolt(std::move(draft));
}

std::optional<TrialDraft> fromBoltEntry(const Document& document, Setting entry,
                                        Problems& problems) {
  Draft draft{.name = stemOf(document), .place = entry.place};
  if (entry.find("id") == nullptr)
    entry.children.push_back(Setting::scalar("id", "bolt", entry.place));
  if (const auto use = readComponentEntry(entry, ComponentKind::kBolt, draft, problems)) {
    return lonePipeline(*use, std::move(draft), problems);
  }
  return loneBolt(std::move(draft));
}

}  // namespace

std::optional<TrialDraft> trialDraftOf(Draft draft, const std::string& only, Problems& problems) {
  const auto chosen = std::ranges::find_if(draft.components, [&](const auto& component) {
    return only.empty() ? component.kind == ComponentKind::kSpout : component.id == only;
  });
  if (chosen == draft.components.end()) {
    if (only.empty()) return TrialDraft{std::move(draft), {}, true};
    std::vector<std::string> ids;
    ids.reserve(draft.components.size());
    for (const ComponentDefinition& component : draft.components) ids.push_back(component.id);
    problems.error(draft.place,
                   fmt::format("has no spout or bolt \"{}\"; {}", only, suggestion(only, ids)));
    return std::nullopt;
  }
  if (chosen->kind == ComponentKind::kSpout) {
    std::string spout = chosen->id;
    return TrialDraft{std::move(draft), std::move(spout), true};
  }
  draft.components = {*chosen};
  draft.wires.clear();
  return loneBolt(std::move(draft));
}

std::optional<TrialDraft> readTrialDraft(const Document& document, const std::string& only,
                                         Problems& problems) {
  if (auto imported = importDocument(document, problems)) {
    const size_t errors = problems.errorCount();
    loadPlugins(nullptr, problems);
    if (problems.errorCount() > errors) return std::nullopt;
    return fromImported(document, *std::move(imported), only, problems);
  }
  const std::optional<Root> root = readRoot(document, problems);
  if (!root) return std::nullopt;
  if (root->setting.find("type") != nullptr || root->setting.find("file") != nullptr) {
    return fromBoltEntry(document, root->setting, problems);
  }
  return trialDraftOf(readTopology(root->setting, problems), only, problems);
}

}  // namespace millrace
