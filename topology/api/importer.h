#pragma once

#include <optional>
#include <string>
#include <vector>

#include "topology/config/document.h"

namespace millrace {

struct ImportedBolt {
  std::string id;
  std::string type;
  // A map of that type's keys, whose places point into the imported file.
  Setting config;
};

// A chain of bolts, each named by its id, with side exits to other pipelines.
struct Pipeline {
  struct Stage {
    std::string bolt;
    Place place;
  };
  struct Branch {
    // A stage's stream, or `onComplete` or `onError`.
    std::string event;
    std::string pipeline;
    // Empty for this pipeline's own manager.
    std::string manager;
    Place place;
  };

  std::string name;
  std::string manager;
  bool isDefault = false;
  std::vector<Stage> stages;
  std::vector<Branch> branches;
  Place place;
};

struct Imported {
  std::vector<ImportedBolt> bolts;
  std::vector<Pipeline> pipelines;
};

// Reads another product's configuration. It gives nothing, and reports nothing, for a document
// that is not in its format. The document's file is marked as imported.
using Importer = std::optional<Imported> (*)(const Document& document, Problems& problems);

// At namespace scope: `const ImporterRegistration kAspire(importAspire);`
struct ImporterRegistration {
  explicit ImporterRegistration(Importer importer);
};

// What the first importer that knows the format makes of it.
std::optional<Imported> importDocument(const Document& document, Problems& problems);

}  // namespace millrace
