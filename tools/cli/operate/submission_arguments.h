#pragma once

#include "deploy/bundle.h"
#include "tools/cli/verb.h"

namespace millrace {

// The topology that `submit` or `manifest` is given, with what the command line changes in it.
class SubmissionArguments {
 public:
  void describe(Arguments& arguments);
  // Prints the definition's problems. The record has the name that was chosen.
  std::optional<Bundle> pack() const;
  std::optional<uint32_t> workers() const;

 private:
  std::string file_;
  std::string name_;
  std::optional<uint64_t> workers_;
  std::vector<std::string> fileRoots_;
};

}  // namespace millrace
