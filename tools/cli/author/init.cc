#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "tools/cli/verb.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

struct StarterFile {
  std::string_view example;
  std::string_view name;
  std::string_view text;
};

constexpr StarterFile kStarterFiles[] = {
#include "tools/starter_files.inc"
};

class Init final : public Verb {
 public:
  void describe(Arguments& arguments) override {
    arguments.optional("FOLDER", &folder_, "Where to write it; the working folder by default.");
    arguments.optional("--plugin", &plugin_,
                       "Writes a C++ plug-in project, with a topology that loads it.");
  }

  ExitStatus run() override {
    std::vector<std::pair<std::string, std::string_view>> files;
    for (const StarterFile& file : kStarterFiles) {
      if (file.example != (plugin_ ? "selector_plugin" : "starter")) continue;
      const std::string& path = files.emplace_back(fs::path(folder_) / file.name, file.text).first;
      if (fs::exists(fs::symlink_status(path))) {
        return complain(ExitStatus::kWrongCall,
                        path + " exists, so nothing was written; name a new folder");
      }
    }
    if (!folder_.empty()) fs::create_directories(folder_);
    for (const auto& [path, text] : files) {
      if (!(std::ofstream(path) << text << std::flush)) {
        return complain(ExitStatus::kRunTimeFailure, "cannot write " + path);
      }
      fmt::print("wrote {}\n", printable(path));
    }
    fmt::print("In that folder, run:\n{}  millrace run topology.yaml\n",
               plugin_ ? "  cmake -S . -B build && cmake --build build\n" : "");
    return ExitStatus::kSuccess;
  }

 private:
  std::string folder_;
  bool plugin_ = false;
};

const VerbRegistration<Init> kInit("init",
                                   "Writes a starter topology, or a starter plug-in project.");

}  // namespace
}  // namespace millrace
