#include <fmt/format.h>

#include "deploy/outline.h"
#include "deploy/status_json.h"
#include "tools/cli/count_tables.h"
#include "tools/cli/scheduler_verb.h"
#include "tools/cli/table.h"
#include "topology/metrics/totals.h"

namespace millrace {
namespace {

using std::to_string;

std::string workerTable(const proto::Status& status) {
  Table table({"worker", "host", "pid", "restarts", "state"});
  for (const proto::WorkerStatus& worker : status.workers()) {
    table.add({to_string(worker.index()), worker.host(),
               worker.pid() > 0 ? to_string(worker.pid()) : "-", to_string(worker.restarts()),
               stateOf(worker) + (worker.trouble().empty() ? "" : ": ") + worker.trouble()});
  }
  return table.text();
}

class ShowStatus final : public DeploymentVerb {
 public:
  void describe(Arguments& arguments) override {
    describeName(arguments);
    arguments.optional("--json", &json_, "Prints one JSON object.");
    SchedulerVerb::describe(arguments);
  }

 private:
  ExitStatus runOn(Deployment& deployment) override {
    const Result<proto::Status> status = deployment.status();
    if (!status) return conclude(deployment, status.error(), "");
    if (json_) {
      fmt::print("{}\n", statusJson(*status));
    } else {
      fmt::print("{} is {}\n\n{}{}", name_, stateOf(*status), workerTable(*status),
                 countTables(*status));
    }
    return ExitStatus::kSuccess;
  }

  bool json_ = false;
};

class List final : public SchedulerVerb {
 public:
  void describe(Arguments& arguments) override {
    arguments.optional("--json", &json_, "Prints a JSON array.");
    SchedulerVerb::describe(arguments);
  }

 private:
  ExitStatus runOn(Scheduler& scheduler) override {
    const Result<std::vector<std::string>> names = scheduler.names();
    if (!names) return complain(ExitStatus::kRunTimeFailure, names.error().message);
    ExitStatus outcome = ExitStatus::kSuccess;
    std::vector<std::string> objects;
    Table table({"name", "state", "workers", "received", "accepted", "dead-lettered", "pending"});
    for (const std::string& name : *names) {
      const Result<proto::Status> status = Deployment(scheduler, name, {}).status();
      if (!status) {
        outcome = complain(ExitStatus::kRunTimeFailure, status.error().message);
        continue;
      }
      const proto::TaskReport total = spoutTotal(status->report());
      objects.push_back(statusJson(*status, true));
      table.add({name, stateOf(*status), to_string(status->size().workers()),
                 to_string(total.received()), to_string(total.accepted()),
                 to_string(total.dead_lettered()), to_string(total.pending())});
    }
    if (json_) {
      fmt::print("[{}]\n", fmt::join(objects, ","));
    } else {
      fmt::print("{}", names->empty() ? "No topology has been submitted.\n" : table.text());
    }
    return outcome;
  }

  bool json_ = false;
};

const VerbRegistration<ShowStatus> kStatus("status", "Shows a topology's workers and counts.");
const VerbRegistration<List> kList("list", "Lists the submitted topologies.");

}  // namespace
}  // namespace millrace
