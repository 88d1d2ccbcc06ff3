#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "topology/config/document.h"
#include "topology/config/run_time_files.h"

namespace millrace {

// The files and environment variables that a definition is made from. `submit` records them, and a
// worker loads the definition from the record, so that both see the same.
struct Sources {
  std::map<std::string, std::string> files;
  std::map<std::string, std::string> variables;
  // Named by the definition, but not read with it.
  std::vector<RunTimeFile> runTimeFiles;

  // While one lives, this thread's `read` and `variable` add to the sources, or take only from
  // them.
  class Scope {
   public:
    enum class Use { kRecord, kReplay };
    Scope(Sources& sources, Use use);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();
  };

  // Each stands in for a real one from now on, as the command line asks.
  static void presetFile(const std::string& path, std::string text);
  static void presetVariable(const std::string& name, std::string value);

  static Result<Document> read(const std::string& path);
  static std::optional<std::string> variable(const std::string& name);
  // Adds it to the sources of this thread's Scope, if there is one.
  static void note(RunTimeFile file);
};

}  // namespace millrace
