#pragma once

#include "deploy/cluster/json_view.h"
#include "deploy/scheduler.h"

namespace millrace::kubernetes {

// Its id is the API server's path to the pod's HTTP port.
Placement placementOf(const JsonView& pod);

}  // namespace millrace::kubernetes
