#include <fmt/core.h>

#include <thread>

#include "deploy/http/client.h"
#include "tools/bench/measuring.h"
#include "tools/bench/suite.h"
#include "tools/bench/workloads.h"

// The program's other interfaces, each at a large size and at a tenth of it.
namespace millrace::bench {
namespace {

void require(bool holds, std::string_view what) {
  if (!holds) throw std::runtime_error(fmt::format("expected {}", what));
}

size_t occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; at += part.size()) {
    ++count;
  }
  return count;
}

// Each has one item of JSON.
std::string sampleLines(size_t count) {
  std::string lines;
  for (size_t number = 0; number < count; ++number) {
    lines += fmt::format(
        R"({{"headers":{{"JMSType":"order"}},"properties":{{"region":"eu","number":{0}}},)"
        R"("body":"{{\"items\":[{{\"sku\":{0},\"status\":\"{1}\"}}]}}"}})"
        "\n",
        number, number % 10 == 0 ? "backorder" : "ready");
  }
  return lines;
}

const Workload& jsonWorkload() {
  return workloads().at(workloadCalled("json"));
}

// Select bolts, one after another, each of which passes the originals on to the next.
std::string chain(std::string_view spout, size_t bolts, size_t parallelism) {
  std::string entries;
  std::string streams;
  for (size_t number = 0; number < bolts; ++number) {
    entries += fmt::format("\n  - {{id: b{}, parallelism: {}, {}}}", number, parallelism,
                           jsonWorkload().selection);
    streams += fmt::format(
        "\n  - {{from: b{0}, stream: done, to: discard}}"
        "\n  - {{from: b{0}, stream: bypass, to: {1}}}",
        number, number + 1 < bolts ? fmt::format("b{}", number + 1) : "discard");
  }
  return fmt::format("name: chain\nspouts:{}\nbolts:{}\nstreams:\n  - {{from: in, to: b0}}{}\n",
                     spout, entries, streams);
}

constexpr std::string_view kFileSpout = "\n  - {id: in, type: file, path: in.jsonl}";

Command tryLines(size_t count) {
  const test::ScratchFolder folder;
  const std::string topology = fmt::format(
      "name: try\nspouts:{}\nbolts:{}\n  - {{id: out, type: file, path: out.jsonl}}\nstreams:{}\n",
      kFileSpout, jsonWorkload().bolts(1), jsonWorkload().streams());
  Command run = runVerb({"try", folder.write("try.yaml", topology)}, sampleLines(count));
  require(occurrences(run.out, "sku") >= count && occurrences(run.out, "late in eu") == count / 10,
          "an item from each line, and an alert from every tenth");
  return run;
}

Command validate(size_t bolts) {
  const test::ScratchFolder folder;
  return runVerb({"validate", folder.write("chain.yaml", chain(kFileSpout, bolts, 1))});
}

Command sendTo(const Broker& broker, size_t count) {
  return runVerb({"send", broker.url(), "--queue", "verbs"}, sampleLines(count));
}

Command send(size_t count) {
  return sendTo(Broker(), count);
}

Command receive(size_t count) {
  const Broker broker;
  sendTo(broker, count);
  Command run = runVerb({"receive", broker.url(), "--queue", "verbs", "--count",
                         std::to_string(count), "--timeout", "20"});
  require(occurrences(run.out, "\n") == count, "a line for each message");
  return run;
}

// A running topology of this many tasks, in bolts of ten, that has had messages and is now idle.
class Running {
 public:
  explicit Running(size_t tasks)
      : lastBolt_(fmt::format("b{}", tasks / 10 - 1)),
        address_(fmt::format("127.0.0.1:{}", test::freePort())),
        options_{.environment = {"MILLRACE_HOME=" + folder_.path(),
                                 "MILLRACE_TOKEN=bench-token-bench-token"}},
        program_(
            test::millraceCommand(
                {"run",
                 folder_.write("chain.yaml", chain(broker_.entry("in", "verbs"), tasks / 10, 10)),
                 "--http", address_}),
            options_) {
    sendTo(broker_, 100);
    const auto hasWorked = [&] {
      const auto answer = http::send({metricsUrl()});
      return !program_.running() || (answer && answer->body.find("} 100\n") != std::string::npos);
    };
    require(test::eventually(hasWorked) && program_.running(), "it to run:\n" + program_.err());
  }

  Command status(std::vector<std::string> flags) const {
    flags.insert(flags.begin(), {"status", address_});
    return served([&] { return runCommand(test::millraceCommand(flags), options_); });
  }

  Command scrape() const {
    return served([&] {
      const TimePoint began = Clock::now();
      const auto answer = http::send({metricsUrl()});
      return Command{.wallSeconds = toSeconds(Clock::now() - began),
                     .out = answer ? answer->body : ""};
    });
  }

  // Its workers report all the time, and this is in the cost of each answer too.
  Command idleSecond() const {
    const double before = cpuSecondsOf(program_.pid());
    std::this_thread::sleep_for(std::chrono::seconds(2));
    return {.cpuSeconds = (cpuSecondsOf(program_.pid()) - before) / 2, .wallSeconds = 1};
  }

 private:
  std::string metricsUrl() const { return "http://" + address_ + "/metrics"; }

  // The mean of several, each with the CPU time that the topology took meanwhile.
  Command served(const std::function<Command()>& ask) const {
    constexpr int kTimes = 10;
    Command mean;
    for (int time = 0; time < kTimes; ++time) {
      const double before = cpuSecondsOf(program_.pid());
      const Command one = ask();
      mean.cpuSeconds += (one.cpuSeconds + cpuSecondsOf(program_.pid()) - before) / kTimes;
      mean.wallSeconds += one.wallSeconds / kTimes;
      require(occurrences(one.out, lastBolt_) > 0, "the last bolt in the answer");
    }
    return mean;
  }

  test::ScratchFolder folder_;
  Broker broker_;
  std::string lastBolt_;
  std::string address_;
  test::Process::Options options_;
  test::Process program_;
};

struct Case {
  std::string_view name;
  size_t size;
  std::string_view unit;
  Command (*run)(size_t size);
};

constexpr Case kCases[] = {
    {"try", 1'000'000, "lines", tryLines},
    {"validate", 500, "bolts", validate},
    {"send", 200'000, "messages", send},
    {"receive", 200'000, "messages", receive},
    {"status", 1000, "tasks", [](size_t tasks) { return Running(tasks).status({}); }},
    {"status --json", 1000, "tasks",
     [](size_t tasks) { return Running(tasks).status({"--json"}); }},
    {"/metrics", 1000, "tasks", [](size_t tasks) { return Running(tasks).scrape(); }},
    {"an idle second", 1000, "tasks", [](size_t tasks) { return Running(tasks).idleSecond(); }}};

void run(const Settings& settings) {
  fmt::print(
      "\n### The other interfaces\n\n"
      "| | size | ms | CPU ms | CPU ms at a tenth | growth |\n|---|---|---|---|---|---|\n");
  for (const Case& each : kCases) {
    if (!settings.wants(each.name)) continue;
    const size_t size = settings.size.value_or(each.size);
    const Command small = each.run(size / 10);
    const Command large = each.run(size);
    fmt::print("| {} | {} {} | {} | {} | {} | {:.1f} |\n", each.name,
               rounded(static_cast<double>(size)), each.unit, rounded(large.wallSeconds * 1000),
               rounded(large.cpuSeconds * 1000), rounded(small.cpuSeconds * 1000),
               large.cpuSeconds / small.cpuSeconds);
  }
}

const SuiteRegistration kVerbs("verbs", run);

}  // namespace
}  // namespace millrace::bench
