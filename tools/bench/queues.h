#pragma once

#include "tools/bench/measuring.h"
#include "tools/bench/rig.h"

namespace millrace::bench {

// A workload from one queue of a broker to another. The first is filled beforehand and the second
// emptied afterwards, so that only the work between them is measured.
class Queues {
 public:
  Queues(const Broker& broker, const Feed& feed);

  // With whole passes over the bodies, up to about this many messages. Returns how many.
  uint64_t fill(uint64_t messages) const;
  Yield takeOutputs() const;
  // Returns how many were not settled.
  uint64_t takeInputs() const;
  // Fills, has Millrace do the work, and takes its outputs.
  Measurement measureWork(uint64_t messages) const;
  // All three at once, as latency needs. It takes in both passes through the broker.
  Measurement measureAtRate(double rate) const;

 private:
  struct Stage {
    std::string spouts;
    std::string bolts;
    std::string streams;
    std::string topology() const;
  };

  Feed feed_;
  Stage fill_;
  Stage work_;
  Stage take_;
  Stage takeBack_;
};

}  // namespace millrace::bench
