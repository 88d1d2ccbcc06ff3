#pragma once

#include "topology/definition/pipelines.h"

namespace millrace {

// The keys that every entry under `spouts` or `bolts` has. The rest belong to its type.
struct EntryKeys {
  std::string id;
  std::string type;
  uint32_t parallelism = 1;
  std::vector<std::string> files;
  std::string component;
  std::string pipeline;

  void describe(Keys& keys);
};

// Adds one such entry to the draft, with the file that it refers to. A pipeline is returned
// instead, to be expanded once all the bolts and streams are known.
std::optional<PipelineUse> readComponentEntry(const Setting& entry, ComponentKind kind,
                                              Draft& draft, Problems& problems);

// The imported bolt called `name`; with no name, the only one.
const ImportedBolt* chooseImported(const Imported& imported, const std::string& name,
                                   const Place& place, Problems& problems);

}  // namespace millrace
