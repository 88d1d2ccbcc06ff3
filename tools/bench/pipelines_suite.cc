#include <fmt/core.h>

#include <optional>

#include "tests/support/process.h"
#include "tools/bench/rig.h"
#include "tools/bench/suite.h"

// Select, branch and action together: in one process, across two workers, and broker to broker.
namespace millrace::bench {
namespace {

constexpr double kOfferedRate = 2000;
constexpr uint64_t kMessagesThroughBroker = 20'000;

void printRow(const Workload& workload, std::string_view where, const Measurement& full,
              const Measurement& paced, double bare) {
  fmt::print("  {:6} {:17} {:9.0f} {:8.0f} {:8.0f} {:10} {:7.0f} {:7.0f} {:7.0f} {:6.1f}\n",
             workload.name, where, 1e9 / full.nanosecondsEach(), full.nanosecondsEach(), bare,
             workload.library, paced.percentile(0.5), paced.percentile(0.99),
             paced.percentile(0.999), full.peakMegabytes);
}

Feed paced(Feed feed) {
  feed.rate = kOfferedRate;
  return feed;
}

// With two workers, the layout puts select on the first and the rest on the second.
void inMemory(const Workload& workload, const Feed& feed, int workers, std::string_view where) {
  const std::string topology = fmt::format(
      "config: {{topology.workers: {}, topology.worker.threads: 1}}\n"
      "spouts: [{{id: in, type: samples}}]\nbolts:{}  - {{id: out, type: tally}}\nstreams:{}",
      workers, workload.bolts(1), Workload::streams());
  const Measurement full = measure(topology, feed);
  printRow(workload, where, full, measure(topology, paced(feed)),
           bareNanoseconds(workload, feed, full));
}

// The queue is filled first and emptied afterwards, so that only the topology itself is measured.
// Latency needs all three at once, and takes in both passes through the broker.
void brokerToBroker(const Workload& workload, Feed feed, const std::string& url) {
  const auto jms = [&](std::string_view id, std::string_view queue) {
    return fmt::format("\n  - {{id: {}, type: jms, url: '{}', queue: bench.{}}}", id, url, queue);
  };
  struct Part {
    std::string spouts;
    std::string bolts;
    std::string streams;
    std::string text() const {
      return fmt::format("spouts:{}\nbolts:{}\nstreams:{}", spouts, bolts, streams);
    }
  };
  const Part fill{"\n  - {id: feed, type: samples}", jms("fill", "in"),
                  "\n  - {from: feed, to: fill}"};
  const Part work{jms("in", "in"), workload.bolts(1) + jms("out", "out"), Workload::streams()};
  const Part empty{jms("results", "out"), "\n  - {id: tally, type: tally}",
                   "\n  - {from: results, to: tally}"};
  const Part all{fill.spouts + work.spouts + empty.spouts, fill.bolts + work.bolts + empty.bolts,
                 fill.streams + work.streams + empty.streams};
  feed.mostMessages = kMessagesThroughBroker;
  const uint64_t sent = measure(fill.text(), feed).sent;
  Measurement full = measure(work.text(), feed);
  full.sent = sent;
  full.yield = measure(empty.text(), feed).yield;
  printRow(workload, "broker to broker", full, measure(all.text(), paced(feed)),
           bareNanoseconds(workload, feed, full));
}

void run(const Settings& settings) {
  std::string url = settings.brokerUrl;
  std::optional<test::Process> broker;
  if (url.empty()) {
    const int port = test::freePort();
    broker.emplace(
        test::millraceCommand({"broker", "--listen", fmt::format("127.0.0.1:{}", port)}));
    test::eventually([&] { return test::acceptsConnections(port); });
    url = fmt::format("amqp://127.0.0.1:{}", port);
  }
  fmt::print(
      "\nSelect, branch and action: 1 KB and 10 items a message, acks on. Latency in us, at "
      "{} messages a second\n  {:24} {:>9} {:>8} {:>8} {:10} {:>7} {:>7} {:>7} {:>6}\n",
      kOfferedRate, "", "msg/CPU-s", "ns each", "bare ns", "", "p50", "p99", "p99.9", "MB");
  for (const Workload& workload : workloads()) {
    const Feed feed{bodiesOf(workload, 1000), settings.duration};
    const auto wants = [&](const char* where) {
      return settings.wants(workload.name + " " + where);
    };
    if (wants("one process")) inMemory(workload, feed, 1, "one process");
    if (wants("two workers")) inMemory(workload, feed, 2, "two workers");
    if (wants("broker to broker")) brokerToBroker(workload, feed, url);
  }
}

const SuiteRegistration kPipelines("pipelines", run);

}  // namespace
}  // namespace millrace::bench
