#include "tools/cli/definition.h"

#include <fmt/core.h>

#include "tools/cli/verb.h"
#include "topology/base/text.h"
#include "topology/config/sources.h"
#include "topology/definition/topology_file.h"

namespace millrace {

std::optional<Document> readDefinition(const std::string& path) {
  Result<Document> document = Sources::read(path);
  if (document) return *std::move(document);
  complain(ExitStatus::kWrongCall, document.error().message);
  return std::nullopt;
}

void printProblems(const Problems& problems) {
  if (!problems.all().empty()) fmt::print(stderr, "{}\n", trim(problems.describe()));
}

std::optional<Topology> readTopologyFile(const std::string& path) {
  const std::optional<Document> document = readDefinition(path);
  if (!document) return std::nullopt;
  Problems problems;
  std::optional<Topology> topology = loadTopology(*document, problems);
  printProblems(problems);
  return topology;
}

}  // namespace millrace
