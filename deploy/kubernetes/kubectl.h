#pragma once

#include <optional>

#include "deploy/cluster/json_view.h"

namespace millrace {

// The user's `kubectl`, which knows how to reach and log in to their cluster. Several threads may
// use it at once. Secrets go to it on its standard input, never as arguments.
class Kubectl {
 public:
  using Words = std::vector<std::string>;

  // What is unset is as kubectl's own configuration has it.
  Kubectl(const std::optional<std::string>& context, const std::optional<std::string>& space);

  // Its output. An error has what it said.
  Result<std::string> run(Words words, std::string_view input = {}) const;
  // The objects that `kubectl get WORDS` finds.
  Result<std::vector<JsonView>> get(Words words) const;
  // Passes its output on as it comes, for as long as it takes.
  Result<> show(const Words& words) const;

 private:
  Words common_{"kubectl"};
};

}  // namespace millrace
