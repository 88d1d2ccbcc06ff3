#pragma once

#include <optional>
#include <set>

#include "proto/deployment.pb.h"
#include "topology/api/topology.h"

namespace millrace {

// A topology together with all that is needed to load it again elsewhere.
struct Bundle {
  static constexpr uint32_t kFormatVersion = 1;

  proto::Record record;
  proto::Secrets secrets;
  Topology topology;
  // Where its commands run, unless that is an absolute path. Only `unpack` sets it.
  std::set<std::string> workingFolders;

  // Loads a file, noting each file and variable that it uses. The size and the keys are left unset.
  static std::optional<Bundle> pack(const std::string& path, Problems& problems);
  static Result<Bundle> unpack(proto::Record record, proto::Secrets secrets);

  // Sets the size, and makes the link keys and, unless one is set, the HTTP token.
  void makeFirstRevision(uint32_t workers, uint32_t defaultThreads);
};

// A name that is safe as a folder, a Nomad job and in a URL.
Result<> checkName(std::string_view name);

// 256 random bits, as hex.
std::string randomToken();

}  // namespace millrace
