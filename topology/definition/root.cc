#include "topology/definition/root.h"

#include <algorithm>

#include "topology/base/text.h"
#include "topology/config/sources.h"
#include "topology/definition/flux/flux.h"
#include "topology/definition/flux/properties.h"
#include "topology/definition/members.h"
#include "topology/definition/plugins.h"

namespace millrace {
namespace {

std::optional<Setting> readOneFile(const Document& document, Problems& problems) {
  std::optional<Setting> root = parseSettings(document, problems);
  if (!root || !expectMap(*root, problems)) return std::nullopt;
  flux::fillProperties(*root, flux::isFlux(*root), problems);
  expandVariables(*root, problems);
  return root;
}

// Flux starts a path at the working folder, or for a resource at the top of the jar.
Result<Document> readIncluded(const Include& include, const Place& place) {
  const size_t start = include.resource && include.file.starts_with('/') ? 1 : 0;
  Result<Document> beside = Sources::read(place.resolve(include.file.substr(start)));
  if (beside || include.resource) return beside;
  Result<Document> fromHere = Sources::read(include.file);
  return fromHere ? fromHere : beside;
}

// A map's members are the same by their keys, and a list's items by their ids.
void merge(Setting& own, Setting added, bool overrides) {
  const bool isList = sameKey(own.key, "plugins") || sameKey(own.key, "ship");
  if (own.isScalar() && added.isScalar() && !isList) {
    if (overrides) own = std::move(added);
    return;
  }
  const bool byKey = sameKey(own.key, "config");
  for (Setting* side : {&own, &added}) {
    if (byKey || side->isList()) continue;
    *side = {
        .kind = Setting::Kind::kList, .key = side->key, .children = {*side}, .place = side->place};
  }
  const auto nameOf = [&](const Setting& part) { return byKey ? part.key : textAt(part, "id"); };
  for (Setting& part : added.children) {
    const auto same = std::ranges::find(own.children, nameOf(part), nameOf);
    if (same == own.children.end() || nameOf(part).empty()) {
      own.children.push_back(std::move(part));
    } else if (overrides) {
      *same = std::move(part);
    }
  }
}

void mergeInclude(Setting& root, const Setting& entry, Problems& problems) {
  Include include;
  ValueType<Include>::read(entry, include, problems);
  if (include.file.empty()) return;
  const Result<Document> document = readIncluded(include, entry.place);
  if (!document) return problems.error(entry.place, document.error().message);
  std::optional<Setting> included = readOneFile(*document, problems);
  if (!included) return;
  if (const auto nested = takeMember(*included, "includes")) {
    problems.warn(nested->place, "is ignored in an included file, as it is in Flux");
  }
  for (Setting& member : included->children) {
    if (member.kind == Setting::Kind::kNull) continue;
    if (Setting* own = findMember(root, member.key)) {
      merge(*own, std::move(member), include.overrides);
    } else {
      root.children.push_back(std::move(member));
    }
  }
}

}  // namespace

void Include::describe(Keys& keys) {
  keys.required("file", file, "Its path, from this file's folder or else the working folder.");
  keys.optional("resource", resource,
                "Takes even a path that begins with `/` from this file's folder.");
  keys.optional("override", overrides, "Lets its name, settings and ids replace those here.");
}

std::optional<Root> readRoot(const Document& document, Problems& problems) {
  std::optional<Setting> root = readOneFile(document, problems);
  if (!root) return std::nullopt;
  const size_t errors = problems.errorCount();
  const std::vector<Setting> includes = itemsAt(*root, "includes");
  takeMember(*root, "includes");
  for (const Setting& entry : includes) mergeInclude(*root, entry, problems);
  const std::optional<Setting> plugins = takeMember(*root, "plugins");
  NamedValues<std::string> code = loadPlugins(plugins ? &*plugins : nullptr, problems);
  if (problems.errorCount() == errors && flux::isFlux(*root)) flux::translate(*root, problems);
  if (problems.errorCount() > errors) return std::nullopt;
  return Root{*std::move(root), std::move(code)};
}

}  // namespace millrace
