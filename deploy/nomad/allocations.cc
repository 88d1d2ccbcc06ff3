#include "deploy/nomad/allocations.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "deploy/http/server.h"
#include "deploy/nomad/nomad_job.h"
#include "topology/base/text.h"

namespace millrace::nomad {
namespace {

// From a name such as `orders.workers[2]`.
uint32_t indexOf(const JsonView& allocation) {
  const std::string name = allocation["Name"].text();
  const size_t first = name.rfind('[') + 1;
  return parseNumber<uint32_t>(name.substr(first, name.size() - first - 1)).value_or(0);
}

bool isWanted(const JsonView& allocation) {
  return allocation["DesiredStatus"].text() == "run";
}

// The latest event that names a cause, or else the latest.
std::string troubleOf(const JsonView& allocation) {
  const JsonView task = allocation["TaskStates"][kTask];
  if (task["State"].text() == "running") return {};
  static const std::set<std::string> kCauses{"Driver Failure", "Setup Failure", "Terminated",
                                             "Failed Validation", "Task hook failed"};
  JsonView chosen;
  for (const JsonView& event : task["Events"].items()) {
    // Nomad kills a task whose template has failed, and only this event says so.
    if (event["Type"].text() == "Killing" && event["FailsTask"].isTrue()) {
      return event["DisplayMessage"].text();
    }
    if (kCauses.contains(event["Type"].text()) || !kCauses.contains(chosen["Type"].text())) {
      chosen = event;
    }
  }
  if (!chosen) return {};
  const bool cannotStart = chosen["Type"].text() == "Driver Failure";
  return fmt::format("{}: {}{}", chosen["Type"].text(), chosen["DisplayMessage"].text(),
                     cannotStart ? "; --program gives the path of millrace on the hosts" : "");
}

std::string whyUnplaced(const JsonView& evaluations) {
  JsonView latest;
  for (const JsonView& evaluation : evaluations.items()) {
    if (evaluation["Status"].text() == "complete" &&
        evaluation["ModifyIndex"].number() > latest["ModifyIndex"].number()) {
      latest = evaluation;
    }
  }
  const JsonView metrics = latest["FailedTGAllocs"][kGroup];
  if (!metrics) return {};
  std::vector<std::string> reasons;
  for (const auto& [constraint, hosts] : metrics["ConstraintFiltered"].members()) {
    reasons.push_back(constraint == "missing drivers"
                          ? fmt::format("{} without the raw_exec driver", hosts.number())
                          : fmt::format("{} ruled out by {}", hosts.number(), constraint));
  }
  for (const auto& [resource, hosts] : metrics["DimensionExhausted"].members()) {
    reasons.push_back(fmt::format("{} with too little {}", hosts.number(), resource));
  }
  if (reasons.empty()) return "Nomad has no host for it: no client is ready";
  return fmt::format("Nomad has no host for it: {}", fmt::join(reasons, ", "));
}

}  // namespace

bool isLive(const JsonView& allocation) {
  const std::string state = allocation["ClientStatus"].text();
  return state == "pending" || state == "running";
}

Result<std::vector<Placement>> allocationsOf(const NomadApi& api, const std::string& name) {
  const Result<JsonView> listed = api.get("job/" + name + "/allocations");
  if (!listed) return listed.error();
  std::vector<JsonView> all = listed->items();
  std::ranges::sort(all, {}, [](const JsonView& allocation) {
    return std::pair(indexOf(allocation), allocation["CreateIndex"].number());
  });
  std::vector<Placement> placements;
  for (auto each = all.begin(); each != all.end(); ++each) {
    const bool isLatest = each + 1 == all.end() || indexOf(each[1]) != indexOf(*each);
    if (!isLive(*each) && !(isLatest && isWanted(*each))) continue;
    placements.push_back({.worker = indexOf(*each),
                          .host = (*each)["NodeName"].text(),
                          .trouble = troubleOf(*each),
                          .id = (*each)["ID"].text()});
  }
  return placements;
}

Result<std::vector<Placement>> placementsOf(const NomadApi& api, const std::string& name) {
  Result<std::vector<Placement>> placements = allocationsOf(api, name);
  if (!placements) return placements;
  const Result<JsonView> services = api.get("service/" + httpServiceOf(name));
  if (!services) return services.error();
  std::map<std::string, std::string> urls;
  for (const JsonView& entry : services->items()) {
    const http::Address address{entry["Address"].text(),
                                static_cast<uint16_t>(entry["Port"].number())};
    urls[entry["AllocID"].text()] = "http://" + address.text();
  }
  for (Placement& placement : *placements) placement.url = urls[placement.id];
  const Result<JsonView> evaluations = api.get("job/" + name + "/evaluations");
  if (!evaluations) return evaluations.error();
  if (std::string reason = whyUnplaced(*evaluations); !reason.empty()) {
    placements->insert(placements->begin(), {.trouble = std::move(reason)});
  }
  return placements;
}

}  // namespace millrace::nomad
