#pragma once

#include <span>

#include "topology/api/importer.h"
#include "topology/definition/draft.h"

namespace millrace {

// A bolt of type `pipeline`: one name for a graph of stages.
struct PipelineUse {
  std::string id;
  // The pipeline that input enters. Empty for the default one.
  std::string entry;
  Imported imported;
  Place place;
};

// Wires the stages to each other, and rewrites the streams that lead to or from each id. A stage
// is a bolt of the draft, or else a component of the imported files. Returns the streams that
// leave the graph with nothing to consume them, each with no `to`.
std::vector<Wire> expandPipelines(std::span<const PipelineUse> uses, Draft& draft,
                                  Problems& problems);

}  // namespace millrace
