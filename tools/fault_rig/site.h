#pragma once

#include <deque>

#include "tests/cluster_rig/load.h"
#include "tests/cluster_rig/loose_workers.h"
#include "tools/fault_rig/routes.h"
#include "tools/fault_rig/small_disk.h"

namespace millrace::test {

// All that the faults act on: two brokers, a topology's workers on hosts of their own, and a disk.
// Each route has a load, in the order of kRoutes.
class Site {
 public:
  // These are always there. One more comes and goes.
  static constexpr uint32_t kSteadyWorkers = 3;
  static constexpr uint32_t kHosts = kSteadyWorkers + 1;

  // Unless it is empty, `acknowledge` replaces each route's own mode.
  explicit Site(const std::string& acknowledge);

  Server& server(Broker broker) { return broker == Broker::kArtemis ? *artemis_ : *rabbitMq_; }
  const Host& host(uint32_t worker) const { return hosts_[worker]; }
  LooseWorkers& workers() { return *workers_; }
  SmallDisk& disk() { return disk_; }
  std::deque<Load>& loads() { return loads_; }
  static std::string fileOf(const Route& route) { return std::string(route.name) + ".jsonl"; }

  uint32_t workerCount() const { return workerCount_; }
  // Starts or dismisses the extra worker, and changes the tasks of every bolt and spout.
  void rescale(uint32_t bolts, uint32_t spouts);
  // Gives the loads what the file sinks have written.
  void readFiles();

 private:
  std::string urlOf(Broker broker, std::string_view address);
  std::string writeTopology(const std::string& acknowledge);

  SmallDisk disk_;
  ScratchFolder folder_;
  std::unique_ptr<Server> artemis_ = makeArtemis(std::string(kHubAddress));
  std::unique_ptr<Server> rabbitMq_ = makeRabbitMq(std::string(kHubAddress));
  std::array<Host, kHosts> hosts_;
  std::optional<LooseWorkers> workers_;
  uint32_t workerCount_ = kSteadyWorkers;
  std::deque<Load> loads_;
};

}  // namespace millrace::test
