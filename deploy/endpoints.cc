#include "deploy/endpoints.h"

#include "deploy/outline.h"

namespace millrace {

http::Response Endpoints::operator()(const http::Request& request) const {
  if (request.path == "/healthz" || request.path == "/readyz") {
    const proto::Status now = status();
    for (const proto::WorkerStatus& worker : now.workers()) {
      const bool fine = request.path == "/readyz" ? worker.state() == proto::WorkerStatus::READY
                                                  : worker.state() != proto::WorkerStatus::FAILED;
      if (!fine) return {503, stateOf(worker) + "\n"};
    }
    return {200, "ok\n"};
  }
  if (!request.bears(token)) return {401, "the token is missing or wrong\n"};
  if (request.path != "/api/status") return {404, "not found\n"};
  return {200, status().SerializeAsString(), {{"Content-Type", "application/x-protobuf"}}};
}

}  // namespace millrace
