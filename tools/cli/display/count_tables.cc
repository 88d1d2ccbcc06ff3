#include "tools/cli/display/count_tables.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <map>

#include "deploy/outline.h"
#include "tools/cli/display/table.h"

namespace millrace {
namespace {

using std::to_string;

std::string streamsOf(const proto::TaskReport& total) {
  std::vector<std::string> used;
  for (const proto::NamedCount& stream : total.streams()) {
    if (stream.count() > 0) used.push_back(fmt::format("{}={}", stream.name(), stream.count()));
  }
  return fmt::format("{}", fmt::join(used, " "));
}

void addRules(Table& table, const proto::TaskReport& total) {
  std::map<std::string, std::string> countsByRule;
  for (const proto::NamedCount& rule : total.rules()) {
    if (rule.count() == 0) continue;
    countsByRule[rule.name()] += fmt::format("{}={} ", rule.event(), rule.count());
  }
  for (const auto& [rule, counts] : countsByRule) table.add({rule, total.component(), counts});
}

}  // namespace

std::string countTables(const proto::Status& status) {
  Table spouts({"spout", "tasks", "received", "accepted", "dead-lettered", "given back", "pending",
                "retried", "acked", "failed", "timed out"});
  Table bolts(
      {"bolt", "tasks", "executed", "acked", "failed", "timed out", "discarded", "emitted"});
  Table rules({"rule", "of", "counts"});
  auto info = status.components().begin();
  for (const proto::TaskReport& total : byComponent(status)) {
    const std::string tasks = tasksOf(*info++);
    if (total.is_spout()) {
      spouts.add({total.component(), tasks, to_string(total.received()),
                  to_string(total.accepted()), to_string(total.dead_lettered()),
                  to_string(total.given_back()), to_string(total.pending()),
                  to_string(total.retried()), to_string(total.acked()), to_string(total.failed()),
                  to_string(total.timed_out())});
    } else {
      bolts.add({total.component(), tasks, to_string(total.executed()), to_string(total.acked()),
                 to_string(total.failed()), to_string(total.timed_out()),
                 to_string(total.discarded()), streamsOf(total)});
    }
    addRules(rules, total);
  }
  std::string text = spouts.text() + bolts.text() + rules.text() + causeTable(status);
  if (!text.empty()) text.pop_back();
  return text;
}

std::string workerTable(const proto::Status& status) {
  Table table({"worker", "host", "pid", "restarts", "state"});
  for (const proto::WorkerStatus& worker : status.workers()) {
    table.add({to_string(worker.index()), worker.host(),
               worker.pid() > 0 ? to_string(worker.pid()) : "-", to_string(worker.restarts()),
               stateOf(worker) + (worker.trouble().empty() ? "" : ": ") + worker.trouble()});
  }
  return table.text();
}

std::string taskTable(const proto::Status& status) {
  Table table({"task of", "task", "worker", "taken", "emitted", "acked", "failed", "timed out",
               "pending", "state"});
  for (const proto::TaskReport& task : status.report().tasks()) {
    table.add({task.component(), to_string(task.task()), to_string(task.worker()),
               to_string(task.is_spout() ? task.received() : task.executed()),
               to_string(task.emitted()), to_string(task.acked()), to_string(task.failed()),
               to_string(task.timed_out()), to_string(task.pending()),
               task.open_tasks() > 0 ? "open" : "closed"});
  }
  return table.text();
}

std::string causeTable(const proto::Status& status) {
  Table table({"failures", "in", "rule", "latest message", "reason"});
  for (const proto::FailureGroup& group : status.report().failures()) {
    table.add({to_string(group.count()), group.component(), group.rule(), group.message_id(),
               group.reason()});
  }
  return table.text();
}

std::string caseTable(const proto::Status& status) {
  Table table({"failed at", "message", "attempt", "in", "rule", "on", "reason", ""});
  for (const proto::FailureGroup& group : status.report().failures()) {
    for (const proto::FailureCase& one : group.recent()) {
      table.add({fmt::format("{:%F %T}", fmt::localtime(one.unix_milliseconds() / 1000)),
                 one.message_id(), one.attempt() > 0 ? to_string(one.attempt()) : "-",
                 group.component(), group.rule(), one.host(),
                 (one.item() >= 0 ? fmt::format("item {}: ", one.item()) : "") + one.reason(),
                 one.body().empty() ? "" : "body: " + one.body()});
    }
  }
  return table.text();
}

}  // namespace millrace
