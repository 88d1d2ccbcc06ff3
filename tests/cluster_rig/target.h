#pragma once

#include "deploy/cluster/json_view.h"
#include "tests/cluster_rig/network.h"

namespace millrace::test {

// Somewhere that the verbs can be aimed at.
struct Target {
  Words options;
  Words environment;

  Words command(Words words) const;
  Finished attempt(Words words, const Words& moreEnvironment = {}) const;
  // Its output. Throws if it fails.
  std::string run(Words words) const;
  JsonView status(const std::string& name) const;
  // One member of each of its workers, as text.
  Words ofWorkers(const std::string& name, std::string_view member) const;
};

// Throws if it is not JSON.
JsonView jsonOf(std::string_view text);

}  // namespace millrace::test
