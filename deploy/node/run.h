#pragma once

#include <optional>

#include "deploy/http/server.h"
#include "proto/deployment.pb.h"
#include "topology/api/topology.h"

namespace millrace {

struct RunOptions {
  // Stops once nothing has been pending for this long.
  std::optional<Duration> untilIdle;
  // Where to serve the metrics and the dashboard. Without it, nothing listens.
  std::optional<http::Address> http;
  // What a request needs in order to see message data or to change anything.
  std::string token;
  std::function<void(const http::Address&)> listening;
};

// Runs a topology on this machine until its sources end, it is idle, a component aborts it, or
// SIGINT or SIGTERM comes. Then it drains, and returns the final counts; if it failed, the report
// has an `abort_reason`. With several workers it forks, so the caller must have no other thread.
proto::Status runTopology(const Topology& topology, const RunOptions& options = {});

}  // namespace millrace
