#pragma once

#include <functional>
#include <map>
#include <memory>

#include "topology/runtime/loop_state.h"
#include "topology/transport/network.h"

namespace millrace {

namespace proto {
class Report;
}
class BoltTask;
class Inlet;
class Mesh;
class SpoutTask;
struct Outputs;

// Runs the tasks that a layout puts on one loop. Its owner calls `turn` over and over.
class Executor {
 public:
  struct Setup {
    LoopId self = 0;
    // Null when the layout has a single loop.
    std::unique_ptr<Network> network;
    std::string host;
    std::function<void(std::string)> explain;
    bool logsFailures = true;
  };

  // Opens the tasks. The topology and the loop must outlive this.
  Executor(const Topology& topology, Layout layout, EventLoop& loop, Setup setup);
  ~Executor();

  // Waits for an event, unless there is work left, and does a few milliseconds' work at most.
  void turn();

  void setActive(bool active);
  // No tree of this loop's spouts is in flight, and no task has I/O to finish.
  bool isDrained() const;
  void close();
  bool isBusy() const;

  // How many of this loop's spouts have reached the end of their source and settled it all.
  size_t finishedSpouts() const;
  // Why the whole topology must stop, if it must.
  const std::string& abortReason() const { return state_.abortReason; }
  void report(proto::Report& report) const;

 private:
  void makeTasks();
  void wire(uint32_t edgeNumber);
  Inlet* localInlet(uint32_t component, uint32_t task);
  bool advance();
  bool flush();
  void sweep();

  LoopState state_;
  std::unique_ptr<Mesh> mesh_;
  std::vector<Outputs> outputs_;
  std::vector<std::unique_ptr<SpoutTask>> spouts_;
  // By component and task, and so each after all that feed it.
  std::map<std::pair<uint32_t, uint32_t>, std::unique_ptr<BoltTask>> bolts_;
  std::unique_ptr<Timer> sweepTimer_;
  bool hasWork_ = true;
  bool closed_ = false;
};

}  // namespace millrace
