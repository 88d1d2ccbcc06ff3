#pragma once

#include "deploy/cluster/hosting.h"
#include "deploy/kubernetes/kubectl.h"
#include "deploy/scheduler.h"

namespace millrace {

// A topology is the objects of objects.h. Its workers are asked through the API server, so the
// verbs need no route to the pods.
std::unique_ptr<Scheduler> makeKubernetesScheduler(Kubectl kubectl, Hosting hosting);

}  // namespace millrace
