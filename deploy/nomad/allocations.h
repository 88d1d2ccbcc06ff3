#pragma once

#include "deploy/nomad/nomad_api.h"
#include "deploy/scheduler.h"

// What Nomad says of the places where a job's workers run.
namespace millrace::nomad {

bool isLive(const JsonView& allocation);

// Those that are live, and the latest of each worker that has none but should. Their ids are the
// allocations'. They have no URLs.
Result<std::vector<Placement>> allocationsOf(const NomadApi& api, const std::string& name);

// The same with URLs, after an entry that says why the other workers have no place.
Result<std::vector<Placement>> placementsOf(const NomadApi& api, const std::string& name);

}  // namespace millrace::nomad
