#include <fmt/format.h>

#include "deploy/outline.h"
#include "deploy/status_json.h"
#include "tools/cli/display/count_tables.h"
#include "tools/cli/display/rate_tables.h"
#include "tools/cli/display/table.h"
#include "tools/cli/watch/watched.h"
#include "topology/metrics/totals.h"

namespace millrace {
namespace {

using std::to_string;

class ShowStatus final : public WatchingVerb {
 public:
  void describe(Arguments& arguments) override {
    describeName(arguments);
    arguments.optional("--json", &json_, "Prints one JSON object, with tasks and failures too.");
    arguments.optional("--tasks", &tasks_, "Adds each task's counts.");
    arguments.optional("--failures", &failures_, "Adds the last few failures of each cause.");
    arguments.optional("--bodies", &bodies_, "Adds those, with the start of each message's body.");
    SchedulerVerb::describe(arguments);
  }

 private:
  ExitStatus watch(const Watched& topology) override {
    const Result<proto::Status> status = topology.status(bodies_);
    if (!status) return topology.complainOf(status.error());
    if (json_) {
      fmt::print("{}\n", statusJson(*status));
      return ExitStatus::kSuccess;
    }
    fmt::print("{}\n{}{}{}", headline(*status), workerTable(*status), rateTable(*status),
               countTables(*status));
    const std::string more =
        (tasks_ ? taskTable(*status) : "") + (failures_ || bodies_ ? caseTable(*status) : "");
    if (!more.empty()) fmt::print("\n{}", more.substr(0, more.size() - 1));
    return ExitStatus::kSuccess;
  }

  bool json_ = false;
  bool tasks_ = false;
  bool failures_ = false;
  bool bodies_ = false;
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
