#pragma once

#include <string>

#include "proto/control.pb.h"
#include "topology/api/topology.h"

namespace millrace {

// What each spout, bolt, stream and rule has done, and why messages failed.
std::string countTables(const Topology& topology, const proto::Report& report);

}  // namespace millrace
