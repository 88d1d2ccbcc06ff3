// Compares the CPU time that Millrace and a plain Proton C++ loop take to move 1 KB messages from
// one queue of a broker to another.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "tools/bench/measuring.h"
#include "tools/relay_bench/plain_relay.h"
#include "topology/amqp/broker_url.h"
#include "topology/base/text.h"

namespace millrace::bench {
namespace {

constexpr const char* kUsage = R"(usage: relay_bench URL [MESSAGES [BROKER_PID]]
The broker must let anyone in. Its queues relay-bench.a and relay-bench.b are emptied and used.
)";
constexpr const char* kFirst = "relay-bench.a";
constexpr const char* kSecond = "relay-bench.b";
constexpr int kRounds = 5;

// In seconds.
struct Cost {
  double cpu = 0;
  double brokerCpu = 0;
  double wall = 0;
};

Cost runMillrace(const std::string& url, pid_t broker) {
  const std::string topology =
      fmt::format("name: relay\nspouts:{}\nbolts:{}\nstreams: [{{from: in, to: out}}]\n",
                  Broker(url).entry("in", kFirst), Broker(url).entry("out", kSecond));
  const double brokerBefore = cpuSecondsOf(broker);
  const Command run = runVerb({"run", "/dev/stdin", "--until-idle", "0.5"}, topology);
  return {run.cpuSeconds, cpuSecondsOf(broker) - brokerBefore, run.wallSeconds};
}

// It moves them back, and ends only when it has moved them all, which shows that Millrace did too.
Cost runPlainProton(const std::string& url, uint64_t count, pid_t broker) {
  const TimePoint began = Clock::now();
  const double ownBefore = cpuSecondsOf(::getpid());
  const double brokerBefore = cpuSecondsOf(broker);
  relayWithPlainProton(url, kSecond, kFirst, count);
  return {cpuSecondsOf(::getpid()) - ownBefore, cpuSecondsOf(broker) - brokerBefore,
          toSeconds(Clock::now() - began)};
}

// The ids differ in each round, since Artemis would drop repeats.
std::string sampleLines(uint64_t first, uint64_t count) {
  std::string lines;
  for (uint64_t number = first; number < first + count; ++number) {
    lines +=
        fmt::format(R"({{"headers": {{"JMSMessageID": "ID:{0}", "JMSTimestamp": 1700000000000}}, )"
                    R"("properties": {{"number": {0}, "region": "eu", "rush": true, "total": 9.5, )"
                    R"("customer": "c{0}"}}, "body": "{1:x<1024}"}})"
                    "\n",
                    number, "");
  }
  return lines;
}

void printRow(std::string_view name, const std::vector<Cost>& costs, uint64_t count) {
  const auto each = [&](double seconds) {
    return seconds > 0 ? fmt::format("{:.2f}", seconds * 1e6 / count) : "-";
  };
  const auto [least, cpu, most] = spreadOf(costs, &Cost::cpu);
  const double wall = spreadOf(costs, &Cost::wall).median;
  fmt::print("{:16} {:>21} {:>11} {:11.0f} {:8.0f}%\n", name,
             fmt::format("{} ({}-{})", each(cpu), each(least), each(most)),
             each(spreadOf(costs, &Cost::brokerCpu).median), count / wall, 100 * cpu / wall);
}

void compare(const std::string& url, uint64_t count, pid_t broker) {
  const auto empty = [&](const char* queue) {
    runVerb({"receive", url, "--queue", queue, "--create", "--timeout", "0.2"});
  };
  std::vector<Cost> ours;
  std::vector<Cost> plain;
  for (uint64_t round = 0; round < kRounds; ++round) {
    empty(kFirst);
    empty(kSecond);
    const double waitForIdle = runMillrace(url, broker).wall;
    runVerb({"send", url, "--queue", kFirst}, sampleLines(round * count, count));
    ours.push_back(runMillrace(url, broker));
    ours.back().wall = std::max(ours.back().wall - waitForIdle, ours.back().cpu);
    plain.push_back(runPlainProton(url, count, broker));
  }
  empty(kFirst);
  fmt::print("{} messages of 1 KB, median of {} rounds; CPU in microseconds a message\n", count,
             kRounds);
  fmt::print("{:16} {:>21} {:>11} {:>11} {:>9}\n", "", "own CPU", "broker CPU", "messages/s",
             "of a core");
  printRow("Millrace", ours, count);
  printRow("plain Proton C++", plain, count);
  fmt::print("Millrace takes {:.2f} of the plain loop's CPU time\n",
             spreadOf(ours, &Cost::cpu).median / spreadOf(plain, &Cost::cpu).median);
}

}  // namespace
}  // namespace millrace::bench

int main(int count, char** words) try {
  using millrace::parseNumber;
  const auto messages = parseNumber<uint64_t>(count > 2 ? words[2] : "100000");
  const auto broker = parseNumber<pid_t>(count > 3 ? words[3] : "0");
  if (count < 2 || words[1][0] == '-' || !millrace::amqp::BrokerUrl::parse(words[1]) ||
      messages.value_or(0) == 0 || !broker) {
    std::fputs(millrace::bench::kUsage, stderr);
    return 2;
  }
  millrace::bench::compare(words[1], *messages, *broker);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "relay_bench: %s\n", error.what());
  return 1;
}
