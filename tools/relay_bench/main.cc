// Compares the CPU time that Millrace and a plain Proton C++ loop take to move 1 KB messages from
// one queue of a broker to another.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "tools/relay_bench/plain_relay.h"
#include "topology/amqp/broker_url.h"
#include "topology/base/clock.h"
#include "topology/base/file_descriptor.h"
#include "topology/base/text.h"

namespace millrace {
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

double cpuSecondsOf(pid_t process) {
  clockid_t clock = 0;
  timespec used{};
  if (process > 0 && clock_getcpuclockid(process, &clock) == 0) clock_gettime(clock, &used);
  return used.tv_sec + used.tv_nsec / 1e9;
}

// Each side runs in a process of its own, and pays for its own start.
Cost measure(const std::function<void()>& work, pid_t broker) {
  const FileDescriptor log(memfd_create("log", 0));
  const TimePoint start = Clock::now();
  const double brokerBefore = cpuSecondsOf(broker);
  const pid_t child = fork();
  if (child == 0) {
    dup2(log.get(), STDERR_FILENO);
    work();
    _exit(0);
  }
  int status = -1;
  rusage usage{};
  if (child < 0 || wait4(child, &status, 0, &usage) != child || status != 0) {
    std::string said(4096, '\0');
    said.resize(std::max<ssize_t>(pread(log.get(), said.data(), said.size(), 0), 0));
    throw std::runtime_error("a step failed: " + said);
  }
  const auto seconds = [](timeval time) { return time.tv_sec + time.tv_usec / 1e6; };
  return {seconds(usage.ru_utime) + seconds(usage.ru_stime), cpuSecondsOf(broker) - brokerBefore,
          toSeconds(Clock::now() - start)};
}

Cost runMillrace(std::vector<std::string> arguments, std::string_view input, pid_t broker = 0) {
  const FileDescriptor file(memfd_create("input", 0));
  if (pwrite(file.get(), input.data(), input.size(), 0) != std::ssize(input)) {
    throw std::runtime_error("no room for the input");
  }
  return measure(
      [&] {
        dup2(file.get(), STDIN_FILENO);
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        std::vector<char*> words{const_cast<char*>(MILLRACE_PROGRAM)};
        for (std::string& argument : arguments) words.push_back(argument.data());
        words.push_back(nullptr);
        execv(words.front(), words.data());
        _exit(1);
      },
      broker);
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

double median(std::vector<Cost> costs, double Cost::* part) {
  std::ranges::sort(costs, {}, part);
  return costs[costs.size() / 2].*part;
}

void printRow(std::string_view name, const std::vector<Cost>& costs, uint64_t count) {
  const auto each = [&](double seconds) {
    return seconds > 0 ? fmt::format("{:.2f}", seconds * 1e6 / count) : "-";
  };
  const double cpu = median(costs, &Cost::cpu);
  const double wall = median(costs, &Cost::wall);
  const auto [least, most] = std::ranges::minmax(costs, {}, &Cost::cpu);
  fmt::print("{:16} {:>21} {:>11} {:11.0f} {:8.0f}%\n", name,
             fmt::format("{} ({}-{})", each(cpu), each(least.cpu), each(most.cpu)),
             each(median(costs, &Cost::brokerCpu)), count / wall, 100 * cpu / wall);
}

void compare(const std::string& url, uint64_t count, pid_t broker) {
  const auto empty = [&](const char* queue) {
    runMillrace({"receive", url, "--queue", queue, "--create", "--timeout", "0.2"}, {});
  };
  const std::string topology = fmt::format(
      "name: relay\nspouts: [{{id: in, type: jms, url: '{0}', queue: {1}}}]\n"
      "bolts: [{{id: out, type: jms, url: '{0}', queue: {2}}}]\nstreams: [{{from: in, to: out}}]\n",
      url, kFirst, kSecond);
  const auto relay = [&] {
    return runMillrace({"run", "/dev/stdin", "--until-idle", "0.5"}, topology, broker);
  };
  std::vector<Cost> ours;
  std::vector<Cost> plain;
  for (uint64_t round = 0; round < kRounds; ++round) {
    empty(kFirst);
    empty(kSecond);
    const double waitForIdle = relay().wall;
    runMillrace({"send", url, "--queue", kFirst}, sampleLines(round * count, count));
    ours.push_back(relay());
    ours.back().wall = std::max(ours.back().wall - waitForIdle, ours.back().cpu);
    // It ends only when it has moved them all, which shows that Millrace did too.
    plain.push_back(measure([&] { relayWithPlainProton(url, kSecond, kFirst, count); }, broker));
  }
  empty(kFirst);
  fmt::print("{} messages of 1 KB, median of {} rounds; CPU in microseconds a message\n", count,
             kRounds);
  fmt::print("{:16} {:>21} {:>11} {:>11} {:>9}\n", "", "own CPU", "broker CPU", "messages/s",
             "of a core");
  printRow("Millrace", ours, count);
  printRow("plain Proton C++", plain, count);
  fmt::print("Millrace takes {:.2f} of the plain loop's CPU time\n",
             median(ours, &Cost::cpu) / median(plain, &Cost::cpu));
}

}  // namespace
}  // namespace millrace

int main(int count, char** words) try {
  using millrace::parseNumber;
  const auto messages = parseNumber<uint64_t>(count > 2 ? words[2] : "100000");
  const auto broker = parseNumber<pid_t>(count > 3 ? words[3] : "0");
  if (count < 2 || words[1][0] == '-' || !millrace::amqp::BrokerUrl::parse(words[1]) ||
      messages.value_or(0) == 0 || !broker) {
    std::fputs(millrace::kUsage, stderr);
    return 2;
  }
  millrace::compare(words[1], *messages, *broker);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "relay_bench: %s\n", error.what());
  return 1;
}
