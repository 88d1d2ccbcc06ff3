#pragma once

#include <map>
#include <optional>
#include <vector>

#include "topology/api/event_loop.h"

namespace millrace {

// A loop whose time moves only when its owner moves it. It never waits, runs offloaded work at
// once, and can't watch descriptors.
class ManualLoop final : public EventLoop {
 public:
  // Several loops may share the clock, which must outlive them.
  explicit ManualLoop(const TimePoint& clock) : clock_(clock) {}

  TimePoint now() const override { return clock_; }
  std::unique_ptr<Watch> watch(int descriptor, std::function<void(bool, bool)> ready) override;
  std::unique_ptr<Timer> timer(std::function<void()> fire) override;
  void offload(std::function<void()> work, std::function<void()> done) override;
  void turn(bool wait) override;

  // When a turn will next have a callback to run.
  TimePoint nextDue() const;

 private:
  class ManualTimer;
  using Schedule = std::multimap<TimePoint, ManualTimer*>;

  const TimePoint& clock_;
  Schedule schedule_;
  std::vector<std::function<void()>> finished_;
};

}  // namespace millrace
