#include "tools/cli/display/rate_tables.h"

#include <fmt/core.h>

#include "deploy/figures.h"
#include "deploy/outline.h"
#include "tools/cli/display/table.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

std::string rateText(double rate) {
  if (rate >= 1e6) return fmt::format("{:.1f}M", rate / 1e6);
  if (rate >= 1e4) return fmt::format("{:.1f}k", rate / 1e3);
  return fmt::format("{:.{}f}", rate, rate > 0 && rate < 10 ? 1 : 0);
}

std::string timeText(std::optional<double> seconds) {
  if (!seconds) return "-";
  if (*seconds >= 1) return fmt::format("{:.1f}s", *seconds);
  if (*seconds >= 1e-3) return fmt::format("{:.1f}ms", *seconds * 1e3);
  return fmt::format("{:.1f}us", *seconds * 1e6);
}

std::string noteOn(const proto::TaskReport& total) {
  if (!total.held_back().empty()) return total.held_back();
  if (total.oldest_pending_seconds() >= 1)
    return "oldest " + timeText(total.oldest_pending_seconds());
  return brokerStateOf(total);
}

}  // namespace

std::string headline(const proto::Status& status) {
  std::string text = fmt::format("{} is {}\n", printable(status.name()), stateOf(status));
  if (const auto slowest = findBottleneck(byComponent(status))) {
    text +=
        printable(fmt::format("bottleneck: {} ({})", slowest->component, slowest->reason)) + "\n";
  }
  return text;
}

std::string rateTable(const proto::Status& status) {
  Table table(
      {"last 5 s", "tasks", "in/s", "out/s", "fail/s", "pending", "p50", "p99", "capacity", ""});
  auto info = status.components().begin();
  for (const proto::TaskReport& total : byComponent(status)) {
    const proto::Recent& recent = total.recent();
    table.add(
        {total.component(), tasksOf(*info++),
         rateText(total.is_spout() ? recent.received() : recent.executed()),
         rateText(recent.emitted()),
         rateText(recent.failed() + recent.timed_out() + rejectedBy(total, status).per_second()),
         std::to_string(total.pending()), timeText(quantile(recent.latency(), 0.5)),
         timeText(quantile(recent.latency(), 0.99)),
         total.is_spout() ? "-" : fmt::format("{:.0f}%", recent.capacity() * 100), noteOn(total)});
  }
  return table.text();
}

}  // namespace millrace
