#pragma once

#include <array>

#include "deploy/cluster/hosting.h"
#include "deploy/cluster/json_view.h"
#include "proto/deployment.pb.h"

// The Nomad job that runs a topology. It has the topology's name, and one task for each worker.
namespace millrace::nomad {

inline constexpr std::string_view kGroup = "workers";
inline constexpr std::string_view kTask = "worker";

// The variables of the job, of its group and of its task.
std::array<std::string, 3> variablesOf(const std::string& name);
// Where each worker's HTTP endpoints are listed.
std::string httpServiceOf(const std::string& name);

// The body that registers it.
std::string jobFor(const proto::Record& record, const Hosting& hosting);

// These take a job, or an entry of the list of jobs.
bool isOurs(const JsonView& job);
Hosting hostingOf(const JsonView& job);
uint32_t threadsOf(const JsonView& job);
// A job of release 0.1 does not.
bool readsAnnex(const JsonView& job);

}  // namespace millrace::nomad
