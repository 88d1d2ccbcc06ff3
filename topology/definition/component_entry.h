#pragma once

#include "topology/definition/pipelines.h"

namespace millrace {

// `4`, or `{min: 1, max: 8}`.
struct Parallelism {
  uint32_t least = 0;
  uint32_t most = 1;

  void describe(Keys& keys);
  void check(const Given& given) const;
};

// The keys that every entry under `spouts` or `bolts` has. The rest belong to its type.
struct EntryKeys {
  std::string id;
  std::string type;
  Parallelism parallelism;
  std::string group;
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
