#include "tests/cluster_rig/usage.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

namespace millrace::test {

Usage usageOf(pid_t process) {
  Usage usage;
  std::ifstream status(fmt::format("/proc/{}/status", process));
  for (std::string word; status >> word && word != "RssAnon:";) {
  }
  status >> usage.megabytes;
  usage.megabytes /= 1024;
  for (const auto& entry :
       std::filesystem::directory_iterator(fmt::format("/proc/{}/fd", process))) {
    std::error_code closed;
    ++usage.descriptors;
    usage.sockets += std::filesystem::read_symlink(entry, closed).string().starts_with("socket:");
  }
  return usage;
}

}  // namespace millrace::test
