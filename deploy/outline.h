#pragma once

#include <vector>

#include "proto/deployment.pb.h"
#include "topology/api/topology.h"

namespace millrace {

// A status with the topology's name, size and graph, and nothing counted yet.
proto::Status outlineOf(const Topology& topology, const proto::Size& size);

// One total for each of the status's components, in their order.
std::vector<proto::TaskReport> byComponent(const proto::Status& status);

// `4`, or for an elastic bolt `1-8`.
std::string tasksOf(const proto::ComponentInfo& component);

// One word for the whole: running, deactivated, starting, waiting, degraded, failed or unreachable.
std::string stateOf(const proto::Status& status);
std::string stateOf(const proto::WorkerStatus& worker);

}  // namespace millrace
