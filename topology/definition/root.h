#pragma once

#include "topology/config/document.h"
#include "topology/config/value_types.h"

namespace millrace {

// A definition file's top map, in Millrace's own keys.
struct Root {
  Setting setting;
  // As Topology::code.
  NamedValues<std::string> code;
};

// Parses the file, fills in variables and properties, merges its includes, loads its plug-ins and
// translates what is in Flux's form. Gives nothing if what follows would only report the effects
// of an error.
std::optional<Root> readRoot(const Document& document, Problems& problems);

// An entry of `includes`.
struct Include {
  std::string file;
  bool resource = false;
  bool overrides = false;

  void describe(Keys& keys);
};

}  // namespace millrace
