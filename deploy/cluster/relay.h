#pragma once

#include "deploy/http/server.h"

// Kubernetes' API server passes a request on to a pod, but not its Authorization header, and a
// token in the URL would show in process lists and audit logs. So a GET of PATH travels as a POST
// to /relayed/PATH, whose body is the token.
namespace millrace {

inline constexpr std::string_view kRelayedPrefix = "/relayed";

// The request that a relayed one stands for. Any other stays as it is.
inline http::Request unwrapRelayed(http::Request request) {
  if (request.method != "POST" || !request.path.starts_with(kRelayedPrefix)) return request;
  request.method = "GET";
  request.path.erase(0, kRelayedPrefix.size());
  request.headers["authorization"] = "Bearer " + std::exchange(request.body, {});
  return request;
}

}  // namespace millrace
