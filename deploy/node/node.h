#pragma once

#include <optional>

#include "deploy/http/server.h"
#include "deploy/node/node_folder.h"

namespace millrace {

struct NodeOptions {
  // In a cluster: the one worker to run, and for each of its threads the address to listen on.
  // Without an index, it runs all the workers, as child processes.
  std::optional<uint32_t> worker;
  std::vector<http::Address> listen;
  http::Address http;
  // Told the address of the Endpoints, once they are served.
  std::function<void(const std::string& url)> listening;
  // Called ten times a second. Returning false stops the node, as a signal does.
  std::function<bool()> tend;
};

enum class NodeEnd {
  kStopped,
  // The process should be replaced by a new one, for a new revision or another try.
  kRestart,
};

// Runs a submitted topology's workers, following its folder, until SIGINT or SIGTERM.
Result<NodeEnd> runNode(const NodeFolder& folder, const NodeOptions& options);

}  // namespace millrace
