#pragma once

#include "deploy/http/server.h"
#include "deploy/supervisor/supervisor.h"

namespace millrace {

// The endpoints and the dashboard of a topology that runs in the foreground. The supervisor must
// be there by the first request.
http::Server::Handler runSite(const Topology& topology, std::optional<Supervisor>& supervisor,
                              const std::string& token, bool onLoopback);

}  // namespace millrace
