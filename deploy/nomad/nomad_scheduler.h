#pragma once

#include "deploy/cluster/hosting.h"
#include "deploy/nomad/nomad_api.h"
#include "deploy/scheduler.h"

namespace millrace {

// A topology is a job and a variable. The job's templates copy the variable, and the addresses in
// Nomad's service discovery, into each worker's folder.
std::unique_ptr<Scheduler> makeNomadScheduler(NomadApi api, Hosting hosting);

}  // namespace millrace
