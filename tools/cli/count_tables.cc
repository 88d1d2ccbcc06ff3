#include "tools/cli/count_tables.h"

#include <fmt/format.h>

#include <map>

#include "tools/cli/table.h"
#include "topology/metrics/totals.h"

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

std::string countTables(const Topology& topology, const proto::Report& report) {
  Table spouts({"spout", "received", "accepted", "dead-lettered", "given back", "retried", "acked",
                "failed", "timed out"});
  Table bolts({"bolt", "executed", "acked", "failed", "timed out", "discarded", "emitted"});
  Table rules({"rule", "of", "counts"});
  for (const proto::TaskReport& total : byComponent(topology, report)) {
    if (total.is_spout()) {
      spouts.add({total.component(), to_string(total.received()), to_string(total.accepted()),
                  to_string(total.dead_lettered()), to_string(total.given_back()),
                  to_string(total.retried()), to_string(total.acked()), to_string(total.failed()),
                  to_string(total.timed_out())});
    } else {
      bolts.add({total.component(), to_string(total.executed()), to_string(total.acked()),
                 to_string(total.failed()), to_string(total.timed_out()),
                 to_string(total.discarded()), streamsOf(total)});
    }
    addRules(rules, total);
  }
  Table failures({"failures", "in", "rule", "latest message", "reason"});
  for (const proto::FailureGroup& group : report.failures()) {
    failures.add({to_string(group.count()), group.component(), group.rule(), group.message_id(),
                  group.reason()});
  }
  std::string text = spouts.text() + bolts.text() + rules.text() + failures.text();
  text.pop_back();
  return text;
}

}  // namespace millrace
