#pragma once

#include "deploy/http/server.h"
#include "deploy/scaling.h"

namespace millrace {

// Serves the page, and the calls that it makes, each of which needs the token:
//   GET  /api/topologies                    their names
//   GET  /api/topology?name=N[&bodies=1]    as `status --json`
//   POST /api/activate?name=N, /api/deactivate?name=N
//   POST /api/scale?name=N[&workers=W][&component=ID&tasks=T]
struct Dashboard {
  std::string token;
  std::function<Result<std::vector<std::string>>()> names;
  std::function<Result<proto::Status>(const std::string& name, bool bodies)> status;
  std::function<Result<>(const std::string& name, bool active)> setActive;
  std::function<Result<>(const std::string& name, const Scaling&)> scale;

  http::Response operator()(const http::Request& request) const;
};

// The text as JSON, or else the error.
http::Response jsonResponse(const Result<std::string>& json);

}  // namespace millrace
