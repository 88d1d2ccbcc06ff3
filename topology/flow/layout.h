#pragma once

#include <map>
#include <set>

#include "topology/api/topology.h"

namespace millrace {

// A loop's number in the whole topology: its worker's times the threads in each, plus its thread's.
using LoopId = uint32_t;

// How large a topology is. Each change to it is a new epoch; the threads never change.
struct Size {
  uint32_t epoch = 0;
  uint32_t workers = 1;
  uint32_t threads = 1;
  // By component id, where it differs from the definition's.
  std::map<std::string, uint32_t> parallelism;
  // Of the definition. Loops that differ in it ignore each other.
  uint32_t revision = 0;
};

// Which loop runs each task. It depends on nothing but its arguments, so every worker computes the
// same one.
class Layout {
 public:
  Layout(const Topology& topology, const Size& size);

  uint32_t revision() const { return revision_; }
  uint32_t epoch() const { return epoch_; }
  uint32_t workers() const { return workers_; }
  uint32_t threads() const { return threads_; }
  uint32_t loops() const { return workers_ * threads_; }
  uint32_t workerOf(LoopId loop) const { return loop / threads_; }
  uint32_t tasks(uint32_t component) const { return components_[component].tasks; }
  // The tasks that always run. An elastic bolt's others run only under load.
  uint32_t leastTasks(uint32_t component) const { return components_[component].leastTasks; }
  LoopId loopOf(uint32_t component, uint32_t task) const;
  const std::set<LoopId>& spoutLoops() const { return spoutLoops_; }
  bool alwaysRuns(LoopId loop, uint32_t component, uint32_t task) const {
    return task < leastTasks(component) && loopOf(component, task) == loop;
  }

 private:
  struct Placement {
    uint32_t tasks = 0;
    uint32_t leastTasks = 0;
    // Its group's workers, and which of them has task 0.
    uint32_t firstWorker = 0;
    uint32_t workerCount = 0;
    uint32_t shift = 0;
  };
  void placeGroup(const Topology& topology, const std::string& group, uint32_t first,
                  uint32_t count);

  uint32_t revision_;
  uint32_t epoch_;
  uint32_t workers_;
  uint32_t threads_;
  std::vector<Placement> components_;
  std::set<LoopId> spoutLoops_;
};

}  // namespace millrace
