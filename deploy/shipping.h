#pragma once

#include <filesystem>
#include <span>

#include "proto/deployment.pb.h"
#include "topology/config/problems.h"
#include "topology/config/run_time_files.h"

namespace millrace {

// A folder that changes by itself, and is no part of what a user ships.
bool isLitter(const std::filesystem::path& path);

// Reads into `secrets` the credentials, the scripts and the listed files that a definition names.
void gatherFiles(std::span<const RunTimeFile> named, proto::Secrets& secrets, Problems& problems);

}  // namespace millrace
