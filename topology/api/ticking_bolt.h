#pragma once

#include "topology/api/bolt.h"
#include "topology/config/value_types.h"

namespace millrace {

// A bolt that is also called at a steady interval, as Storm's are with tick tuples. A tick waits in
// no queue, so it comes on time under any load. An override of `describe` or `open` calls the one
// here too.
class TickingBolt : public Bolt {
 public:
  virtual void tick(Collector& collector) = 0;

  void describe(Keys& keys) override {
    keys.optional("tick", interval_, "The time between ticks.")
        .alias("topology.tick.tuple.freq.secs");
  }

  void open(Collector& collector) override {
    if (interval_ <= Duration::zero()) return collector.abort("tick must be more than 0");
    timer_ = collector.loop().timer([this, &collector] {
      timer_->start(interval_);
      tick(collector);
    });
    timer_->start(interval_);
  }

 private:
  Duration interval_ = std::chrono::seconds(1);
  std::unique_ptr<Timer> timer_;
};

}  // namespace millrace
