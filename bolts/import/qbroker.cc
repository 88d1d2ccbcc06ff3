#include <fmt/core.h>

#include <filesystem>

#include "topology/api/importer.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

// A node's keys are the bolt's, as they are.
std::optional<Imported> importQBroker(const Document& document, Problems& problems) {
  // A topology in YAML is not worth parsing twice.
  if (trim(withoutBom(document.text)).find_first_of("{/") != 0) return std::nullopt;
  Problems syntax;
  std::optional<Setting> node = parseSettings(document, syntax);
  const Setting* className = node ? node->find("ClassName") : nullptr;
  if (className == nullptr || node->find("type") != nullptr) return std::nullopt;

  const std::string_view kind = trim(className->text).substr(trim(className->text).rfind('.') + 1);
  if (!sameKey(kind, "SelectNode") && !sameKey(kind, "ActionNode")) {
    problems.error(className->place,
                   fmt::format("\"{}\" is not a node that Millrace runs; expected "
                               "org.qbroker.node.SelectNode or org.qbroker.node.ActionNode",
                               className->text));
    return Imported{};
  }
  const Setting* name = node->find("Name");
  ImportedBolt bolt{.id = name != nullptr && !name->text.empty()
                              ? name->text
                              : std::filesystem::path(document.file->path).stem().string(),
                    .type = sameKey(kind, "SelectNode") ? "select" : "action"};
  bolt.config = *std::move(node);
  return Imported{.bolts = {std::move(bolt)}};
}

const ImporterRegistration kQBroker(importQBroker);

}  // namespace
}  // namespace millrace
