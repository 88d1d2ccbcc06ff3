#pragma once

#include <list>
#include <map>
#include <memory>

#include "topology/runtime/bolt_task.h"
#include "topology/transport/network.h"

namespace millrace {

class Mesh;

// Wires one loop's tasks to each other and to its peers, for each epoch that still has trees.
//
// Any loop can run any bolt task: one is made when it is first asked for. So loops need not agree
// on the moment of a change, and a task whose loop is gone can run on the next that is not.
class Switchboard {
 public:
  // By component and task, and so each after all that feed it.
  using Bolts = std::map<std::pair<uint32_t, uint32_t>, std::unique_ptr<BoltTask>>;

  // `network` may be null if the layout will never have another loop.
  Switchboard(LoopState& state, std::unique_ptr<Network> network);
  ~Switchboard();

  Mesh* mesh() const { return mesh_.get(); }
  const Bolts& bolts() const { return bolts_; }
  BoltTask& bolt(uint32_t component, uint32_t task);
  Outputs& outputs(uint32_t component);

  // Makes the routes for `LoopState::layout`, which has just changed.
  void addEpoch();
  // Whether every loop of the newest layout can take its tuples.
  bool peersKnowNewestEpoch();
  // No tree of an earlier epoch is left anywhere.
  bool isSettled() const { return epochs_.size() == 1 && epochs_.front().isAlone; }
  // Whether a layout that is still in use has the task always running here.
  bool needs(const Task& task) const;

  // Opens gates, forgets old epochs and goes round lost peers, as each becomes due.
  void update();
  void shrinkCalmRoutes();

 private:
  struct Epoch {
    Layout layout;
    // Holds back keyed tuples until those of earlier epochs are done, which keeps each key's order.
    Gate gate;
    bool isGated = false;
    // No tree of an earlier epoch is left.
    bool isAlone = false;
    TimePoint gateDeadline = TimePoint::max();
  };

  void addRouting(uint32_t component, Epoch& epoch);
  void connect(Route& route, Epoch& epoch);
  Inlet& inletFor(uint32_t edge, uint32_t task, const Layout& layout);
  // Calls `visit(route, epoch)`.
  template <class Visit>
  void forEachRoute(Visit visit);
  uint32_t oldestEpochInUse();
  bool updateGates();
  void forgetOldestEpoch();

  LoopState& state_;
  // Oldest first.
  std::list<Epoch> epochs_;
  std::unique_ptr<Mesh> mesh_;
  std::vector<Outputs> outputs_;
  Bolts bolts_;
  std::vector<LoopId> gone_;
};

}  // namespace millrace
