#pragma once

#include "deploy/scheduler.h"

namespace millrace {

// Where a topology's processes serve /metrics, as the JSON that Prometheus's `http_sd_configs` and
// `file_sd_configs` read. With an empty name, those of all the topologies.
Result<std::string> prometheusTargets(Scheduler& scheduler, const std::string& name);

}  // namespace millrace
