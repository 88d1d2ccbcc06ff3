#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "tools/bench/results.h"
#include "tools/bench/suite.h"

// Millrace, then Storm, Camel and Flink, one at a time on the same input. Each part is a suite, and
// `compare` runs them all.
namespace millrace::bench {
namespace {

struct Part {
  std::string name;
  std::string title;
  std::vector<std::string_view> workloads;
  std::vector<size_t> sizes{1000};
  Placement placement = Placement::kOneProcess;
  bool thorough = false;
};

const std::vector<Part>& parts() {
  const std::vector<std::string_view> six{"split", "regex", "xml", "json", "router", "words"};
  static const std::vector<Part> kAll{
      {.name = "peers", .title = "In one process", .workloads = six, .thorough = true},
      {"untuned",
       "Other inputs",
       {"deep-xml", "attributes", "escaped-json", "properties", "skewed"}},
      {"broker", "Broker to broker", {"xml", "json", "router"}, {1000}, Placement::kBrokerToBroker},
      {"workers", "Across two workers", six, {1000}, Placement::kTwoWorkers},
      {"sizes", "Other sizes", six, {200, 100'000, 10'000'000}}};
  return kAll;
}

std::string sizeName(size_t size) {
  if (size >= 1'000'000) return fmt::format("{} MB", size / 1'000'000);
  return size >= 1000 ? fmt::format("{} KB", size / 1000) : fmt::format("{} B", size);
}

class Comparison {
 public:
  explicit Comparison(const Settings& settings) : settings_(settings) {
    std::istringstream names(settings.peers);
    for (std::string name; std::getline(names, name, ',') && name != "none";) {
      attempt("building " + name, [&] { peers_.push_back(buildPeer(name)); });
    }
  }

  void run(const Part& part) {
    const TimePoint began = Clock::now();
    double load = 0;
    ::getloadavg(&load, 1);
    std::vector<Peer> peers = peers_;
    // Camel has no workers.
    if (part.placement == Placement::kTwoWorkers) {
      std::erase_if(peers, [](const Peer& peer) { return peer.name == "camel"; });
    }
    fmt::print("\n### {}\n\n", part.title);
    printLeadHeading(peers);
    std::vector<Row> rows;
    for (const Workload& workload : workloads()) {
      const Heat heat = heatOf(part, workload);
      if (heat.feeds.empty()) continue;
      attempt("Millrace on " + workload.name, [&] {
        for (const Row& row : race(heat, peers)) printLeads(rows.emplace_back(row), peers);
      });
    }
    if (part.thorough) {
      fmt::print("\n");
      printDetails(rows, peers);
      if (!settings_.chart.empty() &&
          !(std::ofstream(settings_.chart) << chartOf(rows, peers) << std::flush)) {
        fail("the chart", "can't write " + settings_.chart);
      }
    }
    fmt::print("\n`{}` took {:.0f} s. The load average was {:.1f} at its start.\n", part.name,
               toSeconds(Clock::now() - began), load);
  }

  void requireNoFailure() const {
    if (failures_ > 0) throw std::runtime_error(fmt::format("{} step(s) failed", failures_));
  }

 private:
  // It has no feeds if the workload is to be left out.
  Heat heatOf(const Part& part, const Workload& workload) const {
    Heat heat{.placement = part.placement, .thorough = part.thorough};
    const bool wanted =
        settings_.only.empty()
            ? std::ranges::count(part.workloads, workload.name) > 0
            : ("," + settings_.only + ",").find("," + workload.name + ",") != std::string::npos;
    // A word count sends nothing on to a queue.
    if (!wanted || (workload.countsWords && part.placement == Placement::kBrokerToBroker)) {
      return heat;
    }
    for (const size_t size : settings_.size ? std::vector{*settings_.size} : part.sizes) {
      if (!settings_.size && size > workload.largestSize) break;
      heat.feeds.push_back({workloadCalled(workload.name), size, settings_.duration});
    }
    return heat;
  }

  std::vector<Row> race(const Heat& heat, const std::vector<Peer>& peers) {
    const std::string& workload = heat.feeds.front().workload().name;
    const std::vector<Figures> ours = runMillrace(heat);
    std::vector<Row> rows;
    for (const Feed& feed : heat.feeds) {
      const std::string size = feed.size == Feed().size ? "" : ", " + sizeName(feed.size);
      rows.push_back({workload + size, ours[rows.size()]});
    }
    for (const Peer& peer : peers) {
      attempt(peer.name + " on " + workload, [&] {
        auto row = rows.begin();
        for (const Figures& its : runPeer(peer, heat, ours)) row++->theirs[peer.name] = its;
      });
    }
    return rows;
  }

  // One failure does not cost the rest of a long run.
  void attempt(const std::string& what, const std::function<void()>& step) {
    try {
      step();
    } catch (const std::runtime_error& error) {
      fail(what, error.what());
    }
  }

  void fail(std::string_view what, std::string_view why) {
    fmt::print(stderr, "No result from {}: {}\n", what, why);
    ++failures_;
  }

  const Settings& settings_;
  std::vector<Peer> peers_;
  int failures_ = 0;
};

SuiteRegistration suiteOf(const std::string& name) {
  return {name, [name](const Settings& settings) {
            Comparison comparison(settings);
            for (const Part& part : parts()) {
              if (name == part.name || name == "compare") comparison.run(part);
            }
            comparison.requireNoFailure();
          }};
}

const SuiteRegistration kSuites[] = {suiteOf("compare"), suiteOf("peers"),   suiteOf("untuned"),
                                     suiteOf("broker"),  suiteOf("workers"), suiteOf("sizes")};

}  // namespace
}  // namespace millrace::bench
