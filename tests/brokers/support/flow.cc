#include "tests/brokers/support/flow.h"

#include <fmt/core.h>

#include <csignal>

namespace millrace::test {
namespace {

std::string topologyOf(const FlowPlan& plan) {
  std::string bolts;
  std::string streams;
  std::string last = "in";
  const auto add = [&](const std::string& id, const std::string& keys) {
    bolts += fmt::format("  - {{id: {}, {}}}\n", id, keys);
    streams += fmt::format("  - {{from: {}, to: {}}}\n", std::exchange(last, id), id);
  };
  if (plan.scripted) add("work", "type: scripted");
  if (!plan.sink.empty()) add("out", "type: jms, " + plan.sink);
  return fmt::format(
      "name: flow\nconfig: {{{}}}\nspouts:\n  - {{id: in, type: watched, backoff: 10ms, {}}}\n"
      "bolts:\n{}streams:\n{}",
      plan.config, plan.spout, bolts, streams);
}

Texts commandFor(const FlowPlan& plan, const ScratchFolder& folder) {
  Texts command = millraceCommand({"run", folder.write("flow.yaml", topologyOf(plan))});
  command.front().insert(command.front().rfind('/') + 1, "scripted_");
  if (plan.untilIdle) command.insert(command.end(), {"--until-idle", "1"});
  return command;
}

}  // namespace

Flow::Flow(const FlowPlan& plan)
    : process_(commandFor(plan, folder_),
               {.environment = {plan.traced ? "PN_TRACE_FRM=1" : "PN_TRACE_FRM=0"}}) {}

void Flow::await(const std::string& what, const std::function<bool()>& holds) {
  eventually([&] { return holds() || !process_.running(); });
  if (holds()) return;
  throw std::runtime_error(fmt::format("waited in vain for {}; tried:\n{}log:\n{}", what,
                                       process_.out(), process_.err()));
}

void Flow::awaitLog(const std::string& text) {
  await(text, [&] { return process_.err().find(text) != std::string::npos; });
}

void Flow::awaitAccepted(size_t count) {
  awaitLog(fmt::format("accepted {}]", count));
}

void Flow::awaitTries(const std::string& name, size_t count) {
  await(fmt::format("{} tries of {}", count, name),
        [&] { return std::cmp_greater_equal(std::ranges::count(tries(), name), count); });
}

std::string Flow::stop() {
  process_.signal(SIGTERM);
  const Finished finished = process_.wait();
  EXPECT_EQ(finished.status, 0) << finished.err;
  return finished.err;
}

Finished Flow::runToEnd(FlowPlan plan) {
  plan.untilIdle = true;
  return Flow(plan).process().wait();
}

size_t linesWith(const std::string& text, std::string_view part) {
  return std::ranges::count_if(
      linesOf(text), [&](const std::string& line) { return line.find(part) != std::string::npos; });
}

}  // namespace millrace::test
