#include <fmt/core.h>

#include <thread>

#include "deploy/http/client.h"
#include "tools/bench/measuring.h"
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
    while (!stop.stop_requested()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(500));
      for (const char* path : {"/metrics", "/api/topologies", "/api/topology"}) {
        const auto answer = http::send({fmt::format("http://127.0.0.1:{}{}", feed.httpPort, path),
                                        {"Authorization: Bearer bench"}});
        if (answer && answer->status == 200) ++answers;
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(500));
    }
  });
  Measurement watched = measure(topology, feed);
  watcher = {};
  if (answers == 0) throw std::runtime_error("no scrape was answered; give more --seconds");
  return watched;
}

void run(const Settings& settings) {
  const Feed feed{.duration = settings.duration};
  const Workload& workload = feed.workload();
  const std::string topology = workload.topology(1, 1);
  fmt::print("\nA scrape and a dashboard refresh each second, on the {} pipeline\n", workload.name);
  if (settings.wants("loaded")) {
    std::vector<double> extra(kPairs);
    for (double& percent : extra) {
      const double alone = measure(topology, feed).nanosecondsEach();
      percent = (measureWatched(topology, feed).nanosecondsEach() / alone - 1) * 100;
    }
    const Spread spread = spreadOf(extra);
    fmt::print(
        "  loaded  {:+.1f} % CPU a message; the median of {} pairs, from {:+.1f} to {:+.1f}\n",
        spread.median, kPairs, spread.least, spread.most);
  }
  // Reports and answers cost the same at any load, and here no other work drowns them.
  if (settings.wants("idle")) {
    const Measurement idle = measureWatched(topology, trickle(8, settings.duration * 8));
    fmt::print("  idle    {:.2f} % of a core, with the reports, the start and the stop\n",
               idle.cpuSeconds / idle.wallSeconds * 100);
  }
}

const SuiteRegistration kWatching("watching", run);

}  // namespace
}  // namespace millrace::bench
