#pragma once

#include <span>

#include "proto/deployment.pb.h"
#include "topology/config/problems.h"
#include "topology/config/run_time_files.h"

namespace millrace {

// Reads into `secrets` the credentials, the scripts and the listed files that a definition names.
void gatherFiles(std::span<const RunTimeFile> named, proto::Secrets& secrets, Problems& problems);

}  // namespace millrace
