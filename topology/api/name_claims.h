#pragma once

#include <string>
#include <string_view>
#include <vector>

// Keeps a plug-in from taking a name that the program, or another plug-in of the same definition,
// has registered. A name from an earlier definition is given up, since `submit` reads the new
// definition and the running one in turn.
namespace millrace {

// Says whether the registration may go ahead.
bool claimName(std::string_view kind, const std::string& name);

// While one lives, names are claimed for the plug-ins of one definition.
class PluginClaims {
 public:
  PluginClaims();
  PluginClaims(const PluginClaims&) = delete;
  PluginClaims& operator=(const PluginClaims&) = delete;
  ~PluginClaims();

  // The one whose registrations come next.
  std::string plugin;
  // Each claim that was refused, as in `the bolt "log", which the program already has`.
  std::vector<std::string> refused;
};

}  // namespace millrace
