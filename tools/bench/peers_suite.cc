#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "tools/bench/contenders.h"

// Millrace, then Storm, Camel and Flink, one at a time on the same input.
namespace millrace::bench {
namespace {

struct Spread {
  double least = 0;
  double median = 0;
  double most = 0;
};

// Messages for each of these seconds.
Spread ratesOf(const std::vector<Measurement>& rounds, double Measurement::* seconds) {
  std::vector<double> rates(rounds.size());
  std::ranges::transform(rounds, rates.begin(), [&](const Measurement& run) {
    return static_cast<double>(run.sent) / run.*seconds;
  });
  std::ranges::sort(rates);
  return {rates.front(), rates[rates.size() / 2], rates.back()};
}

Spread perCpuSecond(const Figures& figures) {
  return ratesOf(figures.oneCore, &Measurement::cpuSeconds);
}

// Small rates keep a decimal.
std::string shown(double rate) {
  return fmt::format("{:.{}f}", rate, rate < 100 ? 1 : 0);
}

void printCosts(std::string_view name, const Figures& its, const Figures& ours) {
  const Spread theirs = perCpuSecond(its);
  const Spread own = perCpuSecond(ours);
  const bool isPeer = &its != &ours;
  fmt::print("  {:9} {:>9} {:>20} {:>9} {:>9} {:6.0f} {:>6} {:7.2f}", name, shown(theirs.median),
             isPeer ? fmt::format("{:.2f} ({:.2f}-{:.2f})", own.median / theirs.median,
                                  own.least / theirs.most, own.most / theirs.least)
                    : "",
             shown(ratesOf(its.oneCore, &Measurement::wallSeconds).median),
             shown(ratesOf(its.twoCores, &Measurement::wallSeconds).median), its.peakMegabytes,
             isPeer ? fmt::format("{:.1f}", its.peakMegabytes / ours.peakMegabytes) : "",
             its.secondsToFirst);
}

std::string shown(const Latency& latency) {
  return fmt::format("{:.0f}/{:.0f}/{:.0f}", latency.p50, latency.p99, latency.p999);
}

// Each one's name, and its arguments for `java`.
std::vector<std::pair<std::string, std::string>> buildPeers(const Settings& settings) {
  std::vector<std::pair<std::string, std::string>> peers;
  std::istringstream names(settings.peers);
  for (std::string name; std::getline(names, name, ',');) {
    if (name != "flink" && settings.workers > 1) {
      fmt::print("No ratio against {}, which is measured only in one process\n", name);
    } else if (const Result<std::string> arguments = buildPeer(name)) {
      peers.emplace_back(name, *arguments);
    } else {
      fmt::print("No ratio against {}, which could not be built:\n{}\n", name,
                 arguments.error().message);
    }
  }
  return peers;
}

void run(const Settings& settings) {
  const auto peers = buildPeers(settings);
  double load = 0;
  ::getloadavg(&load, 1);
  fmt::print(
      "\nAgainst the peers: {} B a message, {} worker(s), load average {:.1f} at the start.\n"
      "Lead is Millrace's messages a CPU-second over the peer's: the medians, then the extremes.\n"
      "Latency is p50/p99/p99.9 in us, on one core at half the peer's top rate\n"
      "  {:9} {:>9} {:>20} {:>9} {:>9} {:>6} {:>6} {:>7} {:>9} {:>22} {:>22}\n",
      settings.size, settings.workers, load, "", "msg/CPU-s", "lead", "1 core/s", "2 cores/s", "MB",
      "x ours", "first s", "offered/s", "its latency", "Millrace's");
  int failures = 0;
  for (const Contest& contest : contests()) {
    if (!settings.wants(contest.workload.name)) continue;
    fmt::print("{}\n", contest.workload.name);
    const Heat heat{
        contest, settings, {bodiesOf(contest.workload, settings.size), settings.duration}};
    const Figures ours = runMillrace(heat);
    printCosts("millrace", ours, ours);
    fmt::print("\n");
    for (const auto& [name, arguments] : peers) {
      try {
        const Figures its = runPeer(heat, arguments, ours.yield);
        printCosts(name, its, ours);
        fmt::print(" {:>9} {:>22} {:>22}\n", shown(its.latency.rate), shown(its.latency),
                   shown(millraceLatency(heat, its.latency.rate)));
      } catch (const std::runtime_error& error) {
        fmt::print("  {:9} no result: {}\n", name, error.what());
        ++failures;
      }
    }
  }
  if (failures > 0) throw std::runtime_error(fmt::format("{} comparison(s) failed", failures));
}

const SuiteRegistration kPeers("peers", run);

}  // namespace
}  // namespace millrace::bench
