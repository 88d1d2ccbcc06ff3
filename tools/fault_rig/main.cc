// Runs a topology on real brokers through real faults, or through a soak. See docs/reliability.md.

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "tools/fault_rig/faults.h"
#include "tools/fault_rig/interrupts.h"
#include "tools/fault_rig/soak.h"
#include "tools/fault_rig/storm_run.h"

namespace millrace::test {
namespace {

// What CTest takes for a test that was left out.
constexpr int kLeftOut = 77;

void describe(CLI::App& app, StormOptions& options) {
  Words kinds;
  for (const FaultKind& kind : faultKinds()) kinds.emplace_back(kind.name);
  app.add_option("--seed", options.seed, "Decides the faults, their order and their lengths.");
  app.add_option("--messages", options.messages, "The least number of source messages.");
  app.add_option("--faults", options.faults, "How many faults.")->check(CLI::PositiveNumber);
  app.add_option("--longest", options.longestSeconds, "The longest fault, in seconds.")
      ->check(CLI::PositiveNumber);
  app.add_option("--patience", options.patienceSeconds,
                 "After so many seconds with no progress, it looks for what is missing.");
  app.add_option("--kinds", options.kinds, "Only these faults.")->check(CLI::IsMember(kinds));
  app.add_option("--acknowledge", options.acknowledge, "One mode for all the spouts.");
  app.add_option("--logs", options.logFolder, "A folder to leave the workers' logs in.");
}

void describe(CLI::App& app, SoakOptions& options) {
  app.add_option("--minutes", options.minutes, "How long.")->check(CLI::PositiveNumber);
  app.add_option("--rate", options.linesEachSecond, "How many lines a second the sink takes.")
      ->check(CLI::PositiveNumber);
}

int run(int count, char** words) {
  CLI::App app("Checks that no message is lost, in network namespaces of its own. It takes root.");
  app.option_defaults()->always_capture_default();
  StormOptions storms;
  describe(app, storms);
  SoakOptions soak;
  CLI::App& soakVerb = *app.add_subcommand("soak", "No faults, but twice what the sink can take.");
  describe(soakVerb, soak);
  CLI11_PARSE(app, count, words);

  std::string obstacle = whyMissing(Broker::kRabbitClassic);
  if (obstacle.empty() && !soakVerb) obstacle = whyMissing(Broker::kArtemis);
  if (obstacle.empty()) obstacle = whyNoNetwork();
  if (!obstacle.empty()) {
    fmt::print(stderr, "Left out: {}\n", obstacle);
    return isCi() ? 1 : kLeftOut;
  }
  catchInterrupts();
  return (soakVerb ? runSoak(soak) : runStorms(storms)) ? 0 : 1;
}

}  // namespace
}  // namespace millrace::test

int main(int count, char** words) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    return millrace::test::run(count, words);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
