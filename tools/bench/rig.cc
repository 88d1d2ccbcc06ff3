#include "tools/bench/rig.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <ctime>

#include "deploy/run.h"
#include "topology/definition/topology_file.h"

namespace millrace::bench {
namespace {

double secondsOf(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

Topology load(const std::string& text) {
  Problems problems;
  auto topology = loadTopology({std::make_shared<SourceFile>(SourceFile{"bench"}), text}, problems);
  if (!topology) throw std::runtime_error(problems.describe());
  return *std::move(topology);
}

[[noreturn]] void runQuietly(const Topology& topology) {
  const int errors = ::dup(STDERR_FILENO);
  ::dup2(::open("/dev/null", O_WRONLY), STDERR_FILENO);
  RunOptions options{.token = "bench"};
  if (const uint16_t port = board().feed->httpPort; port != 0) options.http = {"127.0.0.1", port};
  if (std::ranges::count(topology.components, "jms", &ComponentDefinition::typeName) > 0) {
    options.untilIdle = std::chrono::milliseconds(300);
  }
  const proto::Report report = runTopology(topology, options).report();
  std::string trouble = report.abort_reason();
  if (!report.failures().empty()) trouble += report.failures(0).reason();
  if (!trouble.empty()) ::dprintf(errors, "%s\n", trouble.c_str());
  ::_exit(trouble.empty() ? 0 : 1);
}

}  // namespace

Board& board() {
  static auto* const kShared = static_cast<Board*>(
      ::mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  return *kShared;
}

double Measurement::percentile(double share) const {
  return latencyMicroseconds.at(
      static_cast<size_t>(share * static_cast<double>(latencyMicroseconds.size() - 1)));
}

Measurement measureProcess(const std::function<void()>& child, const std::string& failure) {
  std::fflush(nullptr);
  const TimePoint began = Clock::now();
  const pid_t process = ::fork();
  if (process == 0) child();
  int status = 0;
  rusage usage{};
  if (process < 0 || ::wait4(process, &status, 0, &usage) < 0 || status != 0) {
    throw std::runtime_error(failure);
  }
  return {.cpuSeconds = secondsOf(usage.ru_utime) + secondsOf(usage.ru_stime),
          .wallSeconds = toSeconds(Clock::now() - began),
          .peakMegabytes = static_cast<double>(usage.ru_maxrss) / 1024};
}

Measurement measure(const std::string& topology, const Feed& feed) {
  const Topology loaded = load(topology);
  Board& shared = board();
  shared.feed = &feed;
  shared.sent = shared.messages = shared.bytes = shared.digest = shared.latencies = 0;
  Measurement result =
      measureProcess([&] { runQuietly(loaded); }, "this topology failed:\n" + topology);
  result.sent = shared.sent;
  result.yield = {shared.messages, shared.bytes, shared.digest};
  result.latencyMicroseconds.assign(
      shared.latencyMicroseconds.data(),
      shared.latencyMicroseconds.data() +
          std::min(shared.latencies.load(), shared.latencyMicroseconds.size()));
  std::ranges::sort(result.latencyMicroseconds);
  return result;
}

std::vector<std::string> bodiesOf(const Workload& workload, size_t size) {
  std::vector<std::string> bodies(std::clamp<size_t>((1 << 20) / size, 1, 256));
  for (size_t seed = 0; seed < bodies.size(); ++seed) bodies[seed] = workload.body(size, seed);
  return bodies;
}

double bareNanoseconds(const Workload& workload, const Feed& feed, const Measurement& engine) {
  Yield expected;
  Yield once;
  const uint64_t rounds = engine.sent / feed.bodies.size();
  for (size_t index = 0; index < feed.bodies.size(); ++index) {
    if (index == engine.sent % feed.bodies.size()) expected = once;
    workload.bare(feed.bodies[index], once);
  }
  expected = {expected.messages + rounds * once.messages, expected.bytes + rounds * once.bytes};
  if (expected.messages != engine.yield.messages || expected.bytes != engine.yield.bytes) {
    throw std::runtime_error(
        fmt::format("{}: {} gave {} messages of {} bytes, and Millrace {} of {}", workload.name,
                    workload.library, expected.messages, expected.bytes, engine.yield.messages,
                    engine.yield.bytes));
  }
  return nanosecondsForEachBody(feed, [&](const std::string& body) { workload.bare(body, once); });
}

double nanosecondsForEachBody(const Feed& feed,
                              const std::function<void(const std::string&)>& work) {
  const std::clock_t began = std::clock();
  const auto elapsed = [&] { return static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC; };
  double done = 0;
  for (; elapsed() < toSeconds(feed.duration) / 2;
       done += static_cast<double>(feed.bodies.size())) {
    for (const std::string& body : feed.bodies) work(body);
  }
  return elapsed() * 1e9 / done;
}

}  // namespace millrace::bench
