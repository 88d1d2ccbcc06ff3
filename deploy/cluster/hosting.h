#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace millrace {

// How a cluster is to run the workers. What is unset stays as it is for a running topology.
struct Hosting {
  static constexpr uint64_t kDefaultMemoryMb = 512;

  // On Nomad, the program's path on the hosts. On Kubernetes, an image that has it.
  std::optional<std::string> program;
  // For each worker.
  std::optional<uint64_t> memoryMb;

  // What is set here, and otherwise what `running` has.
  Hosting over(const Hosting& running) const {
    return {program ? program : running.program, memoryMb ? memoryMb : running.memoryMb};
  }
  // A line for each thing that this would change.
  std::vector<std::string> changesTo(const Hosting& running) const;
};

}  // namespace millrace
