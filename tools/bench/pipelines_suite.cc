#include <fmt/core.h>

#include "tools/bench/queues.h"
#include "tools/bench/suite.h"

// Select, branch and action together: in one process, across two workers, and broker to broker.
namespace millrace::bench {
namespace {

constexpr double kOfferedRate = 2000;
constexpr double kMessagesThroughBrokerASecond = 20'000;

// Throws unless the library alone agrees with what the engine gave.
double bareNanoseconds(const Feed& feed, const Measurement& engine) {
  const Workload& workload = feed.workload();
  Yield once;
  for (const std::string& body : feed.bodies()) workload.bare(body, once);
  engine.yield.require(once.times(engine.sent / feed.bodyCount()),
                       workload.name + ", against " + workload.library);
  return feed.nanosecondsForEachBody([&](const std::string& body) { workload.bare(body, once); });
}

void printRow(const Feed& feed, std::string_view where, const Measurement& full,
              const Measurement& paced) {
  fmt::print("  {:6} {:17} {:9.0f} {:8.0f} {:8.0f} {:10} {:7.0f} {:7.0f} {:7.0f} {:6.1f}\n",
             feed.workload().name, where, 1e9 / full.nanosecondsEach(), full.nanosecondsEach(),
             bareNanoseconds(feed, full), feed.workload().library, paced.percentile(0.5),
             paced.percentile(0.99), paced.percentile(0.999), full.memory.peak);
}

void inMemory(const Feed& feed, int workers, std::string_view where) {
  const std::string topology = feed.workload().topology(workers, 1);
  Feed paced = feed;
  paced.rate = kOfferedRate;
  printRow(feed, where, measure(topology, feed), measure(topology, paced));
}

void brokerToBroker(const Feed& feed, const Broker& broker) {
  const Queues queues(broker, feed);
  const auto count =
      static_cast<uint64_t>(kMessagesThroughBrokerASecond * toSeconds(feed.duration));
  printRow(feed, "broker to broker", queues.measureWork(count), queues.measureAtRate(kOfferedRate));
}

void run(const Settings& settings) {
  const Broker broker(settings.brokerUrl);
  fmt::print(
      "\nSelect, branch and action: 1 KB and 10 items a message, acks on. Latency in us, at "
      "{} messages a second\n  {:24} {:>9} {:>8} {:>8} {:10} {:>7} {:>7} {:>7} {:>6}\n",
      kOfferedRate, "", "msg/CPU-s", "ns each", "bare ns", "", "p50", "p99", "p99.9", "MB");
  for (const Workload& workload : workloads()) {
    const Feed feed{.workloadIndex = workloadCalled(workload.name), .duration = settings.duration};
    const auto wants = [&](const char* where) {
      return workload.bare && settings.wants(workload.name + " " + where);
    };
    if (wants("one process")) inMemory(feed, 1, "one process");
    if (wants("two workers")) inMemory(feed, 2, "two workers");
    if (wants("broker to broker")) brokerToBroker(feed, broker);
  }
}

const SuiteRegistration kPipelines("pipelines", run);

}  // namespace
}  // namespace millrace::bench
