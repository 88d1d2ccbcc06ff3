#pragma once

#include <functional>

#include "proto/control.pb.h"
#include "tests/support/simulated_network.h"
#include "topology/runtime/executor.h"
#include "topology/runtime/manual_loop.h"

namespace millrace::test {

// The real executors of a topology, on one thread, with a simulated clock and network. A seed
// decides all that is random, so a run can be repeated.
class SimulatedCluster {
 public:
  SimulatedCluster(Topology topology, Size size, uint64_t seed = 1);

  TimePoint now() const { return clock_; }
  SimulatedNetwork& network() { return network_; }
  const Size& size() const { return size_; }

  // Says whether it held within that much simulated time.
  bool runUntil(const std::function<bool()>& holds, Duration limit = std::chrono::minutes(10));
  void runFor(Duration time) {
    runUntil([] { return false; }, time);
  }

  void kill(uint32_t worker);
  // Does nothing to one that is running.
  void start(uint32_t worker);
  // Each loop hears of it within `spread`. Surplus workers stop once it has settled.
  void rescale(uint32_t workers, std::map<std::string, uint32_t> parallelism, Duration spread = {});
  bool isSettled() const;
  // Makes every loop seem saturated and every bolt slow, so that slices end and shuffles spill.
  void setStrained(bool strained);

  proto::Report report() const;
  // The sum of the component's tasks, in the workers that are running.
  proto::TaskReport total(std::string_view component) const;

 private:
  struct Node {
    explicit Node(const TimePoint& clock) : loop(clock) {}
    ManualLoop loop;
    std::optional<Executor> executor;
    TimePoint hearsAt = TimePoint::max();
    uint32_t epoch = 0;
  };

  void step(TimePoint deadline);
  TimePoint nextEvent(LoopId id, const Node& node) const;
  void dismissSurplus();

  Topology topology_;
  Size size_;
  std::mt19937_64 random_;
  TimePoint clock_{std::chrono::hours(1)};
  SimulatedNetwork network_{clock_, random_};
  std::map<LoopId, Node> nodes_;
};

}  // namespace millrace::test
