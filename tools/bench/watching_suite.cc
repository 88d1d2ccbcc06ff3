#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "deploy/http/client.h"
#include "tests/support/process.h"
#include "tools/bench/rig.h"
#include "tools/bench/suite.h"

// What it costs to be watched by Prometheus and by an open dashboard, each once a second.
namespace millrace::bench {
namespace {

constexpr size_t kPairs = 7;

Measurement measureWatched(const std::string& topology, Feed feed) {
  feed.httpPort = static_cast<uint16_t>(test::freePort());
  int answers = 0;
  std::jthread watcher([&](const std::stop_token& stop) {
    constexpr std::chrono::milliseconds kHalfPeriod(500);
    // It sleeps first, so that it holds no lock when the topology is forked.
    for (; !stop.stop_requested(); std::this_thread::sleep_for(kHalfPeriod)) {
      std::this_thread::sleep_for(kHalfPeriod);
      for (const char* path : {"/metrics", "/api/topologies", "/api/topology"}) {
        const auto answer = http::send({fmt::format("http://127.0.0.1:{}{}", feed.httpPort, path),
                                        {"Authorization: Bearer bench"}});
        if (answer && answer->status == 200) ++answers;
      }
    }
  });
  Measurement watched = measure(topology, feed);
  watcher = {};
  if (answers == 0) throw std::runtime_error("no scrape was answered; give more --seconds");
  return watched;
}

void run(const Settings& settings) {
  const Workload& workload = workloads().front();
  const std::string topology = fmt::format(
      "config: {{topology.worker.threads: 1}}\n"
      "spouts: [{{id: in, type: samples}}]\nbolts:{}  - {{id: out, type: tally}}\nstreams:{}",
      workload.bolts(1), Workload::streams());
  const Feed feed{bodiesOf(workload, 1000), settings.duration};
  fmt::print("\nA scrape and a dashboard refresh each second, on the {} pipeline\n", workload.name);
  if (settings.wants("loaded")) {
    std::vector<double> extra(kPairs);
    for (double& percent : extra) {
      const double alone = measure(topology, feed).nanosecondsEach();
      percent = (measureWatched(topology, feed).nanosecondsEach() / alone - 1) * 100;
    }
    std::ranges::sort(extra);
    fmt::print(
        "  loaded  {:+.1f} % CPU a message; the median of {} pairs, from {:+.1f} to {:+.1f}\n",
        extra[kPairs / 2], kPairs, extra.front(), extra.back());
  }
  // Reports and answers cost the same at any load, and here no other work drowns them.
  if (settings.wants("idle")) {
    const Duration length = settings.duration * 8;
    const Measurement idle = measureWatched(
        topology, {{feed.bodies.front()}, length, UINT64_MAX, 8 / toSeconds(length)});
    fmt::print("  idle    {:.2f} % of a core, with the reports, the start and the stop\n",
               idle.cpuSeconds / idle.wallSeconds * 100);
  }
}

const SuiteRegistration kWatching("watching", run);

}  // namespace
}  // namespace millrace::bench
