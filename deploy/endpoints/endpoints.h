#pragma once

#include <optional>

#include "deploy/http/server.h"
#include "proto/deployment.pb.h"

namespace millrace {

// What a running topology's process serves over HTTP:
//   /healthz      200 unless it has failed
//   /readyz       200 if all its workers are ready, else 503
//   /metrics      for Prometheus; it has names from the definition, and nothing from a message
//   /api/status   a Status message, with the bodies of failed messages if `bodies=1`
//   /api/tap      what a tap has taken since the last call, as JSON lines
// The last two need the token, and off loopback so does /metrics.
struct Endpoints {
  std::function<proto::Status()> status;
  std::string token;
  std::function<Result<std::string>(const proto::TapOrder&)> tap;
  bool onLoopback = false;

  // Nothing if the path is none of those.
  std::optional<http::Response> answer(const http::Request& request) const;
  http::Response operator()(const http::Request& request) const;
};

http::Response tokenIsWrong();

// The path and query that read this tap.
std::string tapPath(const proto::TapOrder& order);
// Whether the topology has what the order names, and its filters and rate are sound.
Result<> checkTap(const proto::TapOrder& order, const proto::Status& status);

}  // namespace millrace
