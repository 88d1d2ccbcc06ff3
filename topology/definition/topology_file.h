#pragma once

#include "topology/config/document.h"
#include "topology/definition/draft.h"

namespace millrace {

// Reads what readRoot gives into a draft.
Draft readTopology(const Setting& root, Problems& problems);

// Gives nothing if `problems` has any error.
std::optional<Topology> loadTopology(const Document& document, Problems& problems);

// Declares the keys of a topology file, for the docs.
void describeTopologyFile(Keys& keys);

}  // namespace millrace
