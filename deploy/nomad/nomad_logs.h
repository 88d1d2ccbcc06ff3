#pragma once

#include "deploy/nomad/nomad_api.h"

namespace millrace::nomad {

// Writes each worker's last lines to stdout. With `follow` it goes on, taking up workers that start
// later, until the job has none.
Result<> printLogs(const NomadApi& api, const std::string& name, uint64_t lines, bool follow);

}  // namespace millrace::nomad
