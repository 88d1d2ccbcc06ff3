#pragma once

#include <string>
#include <vector>

#include "deploy/bundle.h"

namespace millrace {

// How a newly submitted topology differs from the one that is running.
struct Changes {
  // One line for each. They name keys but show no values, which may be secret.
  std::vector<std::string> lines;
  // The workers must load it anew. If not, a change of size is all there is.
  bool needsRestart = false;
  // It has no spout or bolt of the running one's, and so is probably another with the same name.
  bool unrelated = false;
};

// Both must have their size set.
Changes changesBetween(const Bundle& running, const Bundle& submitted);

// One line for each difference in the number of workers or of a component's tasks.
std::vector<std::string> sizeChanges(const proto::Status& before, const proto::Status& after);

}  // namespace millrace
