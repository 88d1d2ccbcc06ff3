#include <fmt/core.h>

#include "tests/support/scratch_folder.h"
#include "tools/bench/bodies.h"
#include "tools/bench/echo_server.h"
#include "tools/bench/operations.h"
#include "tools/bench/rig.h"
#include "tools/bench/suite.h"

// Each operation by itself at four sizes, and a short list of rules against a long one.
namespace millrace::bench {
namespace {

constexpr size_t kSizes[] = {200, 1000, 100'000, 10'000'000};

std::string topologyOf(const Operation& operation, const std::string& file) {
  std::string bolts = "{id: out, type: tally}";
  std::string streams = "{from: in, to: b0}";
  for (size_t i = 0; i < operation.bolts.size(); ++i) {
    bolts += fmt::format(", {{id: b{}, {}}}", i, operation.bolts[i]);
    streams += fmt::format(", {{from: b{}, stream: done, to: {}}}", i,
                           i + 1 < operation.bolts.size() ? fmt::format("b{}", i + 1) : "out");
  }
  if (operation.wiresBypass) streams += ", {from: b0, stream: bypass, to: out}";
  if (const size_t at = bolts.find("FILE"); at != std::string::npos) bolts.replace(at, 4, file);
  return fmt::format(
      "config: {{topology.worker.threads: 1}}\nspouts: [{{id: in, type: samples}}]\n"
      "bolts: [{}]\nstreams: [{}]\n",
      bolts, streams);
}

// Throws unless every message gave what it should.
double nanosecondsOf(const Operation& operation, const Feed& feed) {
  const test::ScratchFolder folder;
  const Measurement run = measure(
      topologyOf(operation, folder.write("body", feed.workload().body(feed.size, 0))), feed);
  const uint64_t each =
      (operation.givesItems ? itemCount(feed.size) : 1) + (operation.wiresBypass ? 1 : 0);
  if (run.yield.messages != run.sent * each) {
    throw std::runtime_error(fmt::format("{}: expected {} messages, got {}", operation.name,
                                         run.sent * each, run.yield.messages));
  }
  return run.nanosecondsEach();
}

Feed feedOf(std::string_view workload, size_t size, const Settings& settings) {
  return {workloadCalled(workload), size, settings.duration / 4};
}

void printRow(std::string_view name, const std::vector<double>& times) {
  fmt::print("  {:34}", name);
  for (const double time : times) fmt::print(" {:11.2f}", time / 1000);
  fmt::print(" {:7.2f}\n", times[3] / kSizes[3] / (times[2] / kSizes[2]));
}

void runOperations(const Settings& settings) {
  fmt::print(
      "\nEach operation alone, with its spout and sink: CPU us a message, with 100-byte items.\n"
      "Growth is the time a byte at 10 MB over that at 100 KB, so 1 is in proportion\n"
      "  {:34} {:>11} {:>11} {:>11} {:>11} {:>7}\n",
      "", "200 B", "1 KB", "100 KB", "10 MB", "growth");
  const EchoServer server;
  for (const Operation& operation : operations(server.url())) {
    if (!settings.wants(operation.name)) continue;
    std::vector<double> own;
    std::vector<double> bare;
    for (const size_t size : kSizes) {
      const Feed feed = feedOf(operation.bodies, size, settings);
      own.push_back(nanosecondsOf(operation, feed));
      if (operation.bare) bare.push_back(feed.nanosecondsForEachBody(operation.bare));
    }
    printRow(operation.name, own);
    if (operation.bare) printRow(fmt::format("  bare: {}", operation.library), bare);
  }
}

// Of its rules, only the last takes the samples.
struct Router {
  std::string_view name;
  // Formats: of the bolt, given its rules, and of a rule, given its number and its value.
  std::string_view bolt;
  std::string_view rule;
  std::string_view otherValue;
  std::string_view lastValue;

  Operation with(int count) const {
    std::string rules;
    for (int number = 1; number <= count; ++number) {
      const std::string value =
          fmt::format(fmt::runtime(number < count ? otherValue : lastValue), number);
      rules += fmt::format(fmt::runtime(rule), number, value) + ",";
    }
    return {std::string(name), "split", {fmt::format(fmt::runtime(bolt), rules)}};
  }
};

void runRules(const Settings& settings) {
  constexpr std::string_view kNode = "type: select, Ruleset: [{}]";
  constexpr std::string_view kBranch = "type: branch, property: region, conditions: [{}]";
  constexpr std::string_view kByProperty =
      "{{Name: r{}, PreferredOutLink: done, JMSPropertyGroup: [{{JMSType: ^order$, {}}}]}}";
  constexpr std::string_view kByBody =
      "{{Name: r{}, PreferredOutLink: done, PatternGroup: [{{Pattern: ['{}']}}]}}";
  constexpr std::string_view kCondition = "{{event: done, {1}}}";
  constexpr Router kRouters[] = {
      {"rulesets by value", kNode, kByProperty, "region: ^r{}$", "region: ^eu$"},
      {"rulesets by regex", kNode, kByProperty, "region: '[a-z]+{}x'", "region: '[a-z]u'"},
      {"rulesets by interval", kNode, kByProperty, "store: ['[{0},{0}]']", "store: ['[500,)']"},
      {"rulesets by body", kNode, kByBody, "status=held{} ", "note=[a-z]"},
      {"conditions by value", kBranch, kCondition, "type: equals, value: r{}",
       "type: equals, value: eu"},
      {"conditions ignoring case", kBranch, kCondition, "type: equalsIgnoreCase, value: r{}",
       "type: equalsIgnoreCase, value: EU"},
      {"conditions by regex", kBranch, kCondition, "type: regex, value: '[a-z]+{}x'",
       "type: regex, value: '[a-z]u'"}};
  fmt::print(
      "\nA router whose last rule matches: CPU ns a 1 KB message, with its spout and sink\n"
      "  {:34} {:>11} {:>11} {:>7}\n",
      "", "2 rules", "200 rules", "ratio");
  const Feed feed = feedOf("split", 1000, settings);
  for (const Router& router : kRouters) {
    if (!settings.wants(router.name)) continue;
    const double few = nanosecondsOf(router.with(2), feed);
    const double many = nanosecondsOf(router.with(200), feed);
    fmt::print("  {:34} {:11.0f} {:11.0f} {:7.2f}\n", router.name, few, many, many / few);
  }
}

const SuiteRegistration kOperations("operations", runOperations);
const SuiteRegistration kRules("rules", runRules);

}  // namespace
}  // namespace millrace::bench
