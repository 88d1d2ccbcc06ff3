#include "tools/fault_rig/storm_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <future>

#include "tools/fault_rig/faults.h"
#include "tools/fault_rig/interrupts.h"
#include "tools/fault_rig/verdict.h"

namespace millrace::test {
namespace {

using namespace std::chrono_literals;

// The next storm does not wait for so many of a route's messages.
constexpr size_t kStragglers = 2000;

class StormRun {
 public:
  explicit StormRun(const StormOptions& options) : options_(options), site_(options.acknowledge) {}

  ~StormRun() {
    if (options_.logFolder.empty()) return;
    for (uint32_t worker = 0; worker < Site::kHosts; ++worker) {
      std::ofstream(fmt::format("{}/worker{}.log", options_.logFolder, worker))
          << site_.workers().log(worker);
    }
  }

  bool run() {
    const std::vector<Storm> storms = planStorms(
        options_.seed, options_.faults, fromSeconds(options_.longestSeconds), options_.kinds);
    for (Load& load : site_.loads()) {
      await("the first outputs", [&] {
        site_.readFiles();
        return load.progress().outputs > 0;
      });
    }
    bool flows = true;
    for (auto storm = storms.begin(); flows && storm != storms.end(); ++storm) {
      addMessages(static_cast<double>(options_.messages) / static_cast<double>(storms.size()));
      weather(*storm);
      flows = awaitAllBut(kStragglers);
    }
    if (flows) flows = awaitAllBut(kStragglers, true);
    for (Load& load : site_.loads()) load.stopSending();
    if (!flows || !awaitAllBut(0)) investigate();
    return report();
  }

 private:
  void addMessages(double count) {
    for (size_t route = 0; route < kRoutes.size(); ++route) {
      site_.loads()[route].addMessages(std::ceil(count * kRoutes[route].share));
    }
  }

  void pause() {
    pauseUnlessInterrupted(50ms);
    site_.readFiles();
  }

  void weather(const Storm& storm) {
    Words names;
    for (const Fault& fault : storm) names.push_back(fault.describe());
    size_t finished = 0;
    for (const Load& load : site_.loads()) finished += load.progress().finished;
    fmt::print("{:>5.0f} s {:>9} done  {}\n", seconds(), finished, fmt::join(names, ", "));

    std::vector<std::future<void>> strikes;
    for (const Fault& fault : storm) {
      strikes.push_back(std::async(std::launch::async, [this, &fault] {
        std::this_thread::sleep_for(fault.after);
        fault.kind->strike(site_, fault);
      }));
    }
    for (size_t index = 0; index < storm.size(); ++index) {
      while (strikes[index].wait_for(0s) != std::future_status::ready) pause();
      strikes[index].get();
      ++struck_[storm[index].kind->name];
    }
    for (uint32_t worker = 0; worker < site_.workerCount(); ++worker) {
      if (site_.workers().process(worker).running()) continue;
      throw std::runtime_error(fmt::format("worker {} ended by itself", worker));
    }
  }

  // False if a route has more than `open` left, and has come no nearer for too long.
  bool awaitAllBut(size_t open, bool allSent = false) {
    for (const Load& load : site_.loads()) {
      size_t least = SIZE_MAX;
      for (TimePoint nearerAt;; pause()) {
        const Load::Progress now = load.progress();
        const size_t left = now.owed + now.sent - now.finished;
        if (left <= open && (!allSent || now.owed == 0)) break;
        if (left < least) nearerAt = Clock::now();
        least = std::min(least, left);
        if (toSeconds(Clock::now() - nearerAt) > options_.patienceSeconds) return false;
      }
    }
    return true;
  }

  // Tells a stall from a loss. With the workers gone, the brokers offer all that they still have.
  void investigate() {
    fmt::print("\nMessages are missing, and have stopped coming.\n");
    for (uint32_t worker = 0; worker < site_.workerCount(); ++worker) {
      const proto::Status status = site_.workers().status(worker);
      if (status.workers().empty()) fmt::print("worker {} does not answer\n", worker);
      for (const proto::TaskReport& task : status.report().tasks()) {
        if (task.pending() == 0 && task.held_back().empty()) continue;
        fmt::print("worker {}: {} has {} pending. {}\n", worker, task.component(), task.pending(),
                   task.held_back());
      }
      site_.workers().process(worker).signal(SIGKILL);
    }
    resetConnectionsWithHosts();
    std::vector<std::future<void>> searches;
    for (Load& load : site_.loads()) {
      searches.push_back(std::async(std::launch::async, [&load] { load.searchSource(); }));
    }
    for (std::future<void>& search : searches) search.get();
    site_.readFiles();
  }

  bool report() {
    size_t faults = 0;
    Words kinds;
    for (const auto& [name, count] : struck_) {
      faults += count;
      kinds.push_back(fmt::format("{} {}", count, name));
    }
    fmt::print("\nSeed {}, {:.0f} s, {} faults: {}.\n", options_.seed, seconds(), faults,
               fmt::join(kinds, ", "));
    fmt::print("Lines that a killed worker left unfinished in a file: {}.\n",
               site_.disk().tornLines());
    NamedOutcomes outcomes;
    for (size_t route = 0; route < kRoutes.size(); ++route) {
      outcomes.emplace_back(kRoutes[route].name, site_.loads()[route].outcome());
    }
    return printVerdict(outcomes);
  }

  double seconds() const { return toSeconds(Clock::now() - began_); }

  const StormOptions& options_;
  TimePoint began_ = Clock::now();
  Site site_;
  std::map<std::string_view, size_t> struck_;
};

}  // namespace

bool runStorms(const StormOptions& options) {
  if (!options.logFolder.empty()) std::filesystem::create_directories(options.logFolder);
  return StormRun(options).run();
}

}  // namespace millrace::test
