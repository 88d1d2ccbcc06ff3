#pragma once

#include "deploy/http/server.h"
#include "proto/deployment.pb.h"

namespace millrace {

// What a running topology's process serves over HTTP:
//   /healthz      200 unless it has failed
//   /readyz       200 if all its workers are ready, else 503
//   /api/status   a Status message; needs the token
struct Endpoints {
  std::function<proto::Status()> status;
  std::string token;

  http::Response operator()(const http::Request& request) const;
};

}  // namespace millrace
