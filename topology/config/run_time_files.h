#pragma once

#include <map>
#include <span>
#include <string>

#include "topology/config/setting.h"

// The files that a component opens as it runs. `submit` ships those that are named by a relative
// path, and a cluster's worker is led to its copies. An absolute path is always the host's own.
namespace millrace {

struct RunTimeFile {
  enum class Kind { kCredential, kScript, kListed, kWorkingFolder };

  Kind kind;
  // As Place::resolve gives it.
  std::string path;
  Place place;
};

// Where to open a key, certificate or password file. Empty if `written` is.
std::string locateCredential(const Place& place, std::string_view written);

// Where to run a command whose folder is `written`, or else that of the definition's file.
std::string locateWorkingFolder(const Place& place, std::string_view written,
                                std::span<const std::string> command);

// Each path on the left is found at the one on its right from now on. No task may be running.
void relocateRunTimeFiles(std::map<std::string, std::string> copies);

}  // namespace millrace
