#pragma once

#include <optional>
#include <string>

#include "topology/api/topology.h"
#include "topology/config/document.h"

// What the verbs that take a definition file share. Each says on stderr what is wrong.
namespace millrace {

std::optional<Document> readDefinition(const std::string& path);
void printProblems(const Problems& problems);
std::optional<Topology> readTopologyFile(const std::string& path);

}  // namespace millrace
