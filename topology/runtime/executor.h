#pragma once

#include <functional>
#include <map>
#include <memory>

#include "topology/flow/loop_state.h"
#include "topology/transport/network.h"

namespace millrace {

namespace proto {
class Command;
class Report;
}  // namespace proto
class SpoutTask;
class Switchboard;

// Runs the tasks that a layout puts on one loop. Its owner calls `turn` over and over.
class Executor {
 public:
  struct Setup {
    LoopId self = 0;
    // May be null if the layout will never have another loop.
    std::unique_ptr<Network> network;
    std::string host;
    std::function<void(std::string)> explain;
    bool logsFailures = true;
    WorkClocks clocks;
  };

  // Opens the tasks. The topology and the loop must outlive this.
  Executor(const Topology& topology, Layout layout, EventLoop& loop, Setup setup);
  ~Executor();

  // Waits for an event, unless there is work left, and does a few milliseconds' work at most.
  void turn();
  // Whether the next turn has something to do even if no event comes.
  bool hasWork() const { return hasWork_; }

  // Moves to a later epoch with no pause. New trees take its routes once every loop has them.
  void rescale(Layout layout);
  // No tree of an earlier epoch is left anywhere.
  bool isSettled() const;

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
  // Opens and closes taps until they are those that the command lists.
  void followTaps(const proto::Command& command);
  void moveSamplesTo(proto::Report& report) { state_.taps.moveSamplesTo(report); }

 private:
  void openBolts();
  void openSpouts();
  bool advance();
  bool flush();
  void followEpochs();
  void sweep();

  LoopState state_;
  std::unique_ptr<Switchboard> switchboard_;
  std::vector<std::unique_ptr<SpoutTask>> spouts_;
  // Where the spouts run: the layout of LoopState::spoutEpoch.
  Layout spoutLayout_;
  std::unique_ptr<Timer> sweepTimer_;
  TimePoint sweptAt_;
  bool skippedSweep_ = false;
  bool active_ = false;
  bool hasWork_ = true;
  bool closed_ = false;
};

}  // namespace millrace
