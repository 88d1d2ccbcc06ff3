#include "topology/config/run_time_files.h"

#include <filesystem>

#include "topology/config/sources.h"

namespace millrace {
namespace {

using Kind = RunTimeFile::Kind;

std::map<std::string, std::string> relocated;

std::string locate(Kind kind, const Place& place, std::string_view written) {
  std::string path = place.resolve(written);
  if (written.starts_with('/')) return path;
  Sources::note({kind, path, place});
  const auto copy = relocated.find(path);
  return copy == relocated.end() ? path : copy->second;
}

}  // namespace

std::string locateCredential(const Place& place, std::string_view written) {
  return written.empty() ? std::string() : locate(Kind::kCredential, place, written);
}

std::string locateWorkingFolder(const Place& place, std::string_view written,
                                std::span<const std::string> command) {
  if (written.empty()) written = ".";
  const std::filesystem::path folder = place.resolve(written);
  for (const std::string& word : command) {
    // Which of them are scripts shows only in the files, which `submit` looks at.
    if (written.starts_with('/') || word.starts_with('/')) continue;
    Sources::note({Kind::kScript, (folder / word).lexically_normal(), place});
  }
  return locate(Kind::kWorkingFolder, place, written);
}

void relocateRunTimeFiles(std::map<std::string, std::string> copies) {
  relocated = std::move(copies);
}

}  // namespace millrace
