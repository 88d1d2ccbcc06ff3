#include "deploy/prometheus/targets.h"

#include "topology/base/json_object.h"

namespace millrace {

Result<std::string> prometheusTargets(Scheduler& scheduler, const std::string& name) {
  const Result<std::vector<std::string>> names =
      name.empty() ? scheduler.names() : std::vector{name};
  if (!names) return names.error();
  std::vector<std::string> groups;
  for (const std::string& topology : *names) {
    const Result<std::vector<Placement>> processes = scheduler.placements(topology);
    if (!processes) return processes.error();
    for (const Placement& process : *processes) {
      if (process.url.empty()) continue;
      const std::string labels =
          JsonObject().text("host", process.host).text("__meta_millrace_topology", topology).json();
      const std::string address = process.url.substr(process.url.find("//") + 2);
      groups.push_back(
          JsonObject().list("targets", {jsonString(address)}).raw("labels", labels).json());
    }
  }
  return jsonList(groups);
}

}  // namespace millrace
