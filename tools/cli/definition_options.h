#pragma once

#include "tools/cli/verb.h"
#include "topology/base/result.h"

namespace millrace {

// The options that bear on how any definition is read.
class DefinitionOptions {
 public:
  void describe(Arguments& arguments);
  Result<> apply() const;

 private:
  std::vector<std::string> plugins_;
  std::vector<std::string> filters_;
};

// For a verb that reads no definition: loads the libraries, and says on stderr what is wrong.
bool loadPluginsNow(const std::vector<std::string>& paths);

}  // namespace millrace
