#pragma once

#include <map>
#include <optional>

#include "deploy/bundle.h"

namespace millrace {

// A change of size that a user asks for.
struct Scaling {
  std::optional<uint32_t> workers;
  std::map<std::string, uint32_t> tasks;
};

// Changes `size`, unless the topology can't be scaled that way.
Result<> applyScaling(const Topology& topology, const Scaling& scaling, proto::Size& size);

// The size after an update. What `scale` chose stays, unless the file now says something else.
proto::Size carriedSize(const Bundle& running, const Topology& next);

}  // namespace millrace
