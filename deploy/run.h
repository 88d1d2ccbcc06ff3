#pragma once

#include <optional>

#include "proto/deployment.pb.h"
#include "topology/api/topology.h"

namespace millrace {

struct RunOptions {
  // Stops once nothing has been pending for this long.
  std::optional<Duration> untilIdle;
};

// Runs a topology on this machine until its sources end, it is idle, a component aborts it, or
// SIGINT or SIGTERM comes. Then it drains, and returns the final counts; if it failed, the report
// has an `abort_reason`. With several workers it forks, so the caller must have no other thread.
proto::Status runTopology(const Topology& topology, const RunOptions& options = {});

}  // namespace millrace
