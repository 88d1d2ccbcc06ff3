#include "deploy/cluster/hosting.h"

#include <fmt/core.h>

namespace millrace {

std::vector<std::string> Hosting::changesTo(const Hosting& running) const {
  std::vector<std::string> lines;
  if (program && program != running.program) {
    lines.push_back(fmt::format("run {} in place of {}", *program, running.program.value_or("")));
  }
  if (memoryMb && memoryMb != running.memoryMb) {
    lines.push_back(fmt::format("give each worker {} MB", *memoryMb));
  }
  return lines;
}

}  // namespace millrace
