#pragma once

#include "topology/api/topology.h"

namespace millrace {

// A loop's number in the whole topology: its worker's times the threads in each, plus its thread's.
using LoopId = uint32_t;

// Which loop runs each task. It depends on nothing but its arguments, so every worker computes the
// same one.
class Layout {
 public:
  Layout(const Topology& topology, uint32_t workers, uint32_t threads);

  // As many as the workers' share of the machine's cores, and no more than the tasks can use.
  static uint32_t threadsFor(const Topology& topology, uint32_t workers, uint32_t cores);

  uint32_t workers() const { return workers_; }
  uint32_t threads() const { return threads_; }
  uint32_t loops() const { return workers_ * threads_; }
  uint32_t workerOf(LoopId loop) const { return loop / threads_; }
  uint32_t tasks(uint32_t component) const { return components_[component].tasks; }
  LoopId loopOf(uint32_t component, uint32_t task) const;

 private:
  struct Placement {
    uint32_t tasks;
    uint32_t firstWorker;
  };

  uint32_t workers_;
  uint32_t threads_;
  std::vector<Placement> components_;
};

}  // namespace millrace
