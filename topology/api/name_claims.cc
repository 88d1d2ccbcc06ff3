#include "topology/api/name_claims.h"

#include <fmt/core.h>

#include "topology/base/text.h"

namespace millrace {
namespace {

struct Claim {
  std::string kind;
  std::string name;
  // Empty for the program.
  std::string plugin;
};

std::vector<Claim>& claims() {
  static std::vector<Claim> all;
  return all;
}

PluginClaims* loading = nullptr;

}  // namespace

bool claimName(std::string_view kind, const std::string& name) {
  if (loading != nullptr) {
    for (const Claim& claim : claims()) {
      if (claim.kind != kind || !sameKey(claim.name, name)) continue;
      loading->refused.push_back(fmt::format("the {} \"{}\", which {} already has", kind, name,
                                             claim.plugin.empty() ? "the program" : claim.plugin));
      return false;
    }
  }
  claims().push_back({std::string(kind), name, loading != nullptr ? loading->plugin : ""});
  return true;
}

PluginClaims::PluginClaims() {
  loading = this;
}

PluginClaims::~PluginClaims() {
  loading = nullptr;
  std::erase_if(claims(), [](const Claim& claim) { return !claim.plugin.empty(); });
}

}  // namespace millrace
