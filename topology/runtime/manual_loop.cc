#include "topology/runtime/manual_loop.h"

#include <stdexcept>
#include <utility>

namespace millrace {

class ManualLoop::ManualTimer final : public Timer {
 public:
  ManualTimer(ManualLoop& loop, std::function<void()> fire) : loop_(loop), fire_(std::move(fire)) {}
  ~ManualTimer() override { cancel(); }

  // Never at once, so that a timer which restarts itself can't keep a turn from ending.
  void start(Duration delay) override {
    cancel();
    entry_ = loop_.schedule_.emplace(loop_.now() + std::max(delay, Duration(1)), this);
  }
  void cancel() final {
    if (entry_) loop_.schedule_.erase(*std::exchange(entry_, std::nullopt));
  }
  // Through a copy, since the callback may destroy the timer.
  void fire() {
    cancel();
    std::function{fire_}();
  }

 private:
  ManualLoop& loop_;
  std::function<void()> fire_;
  std::optional<Schedule::iterator> entry_;
};

std::unique_ptr<Watch> ManualLoop::watch(int /*descriptor*/,
                                         std::function<void(bool, bool)> /*ready*/) {
  throw std::logic_error("a loop with a manual clock can't watch a descriptor");
}

std::unique_ptr<Timer> ManualLoop::timer(std::function<void()> fire) {
  return std::make_unique<ManualTimer>(*this, std::move(fire));
}

void ManualLoop::offload(std::function<void()> work, std::function<void()> done) {
  work();
  finished_.push_back(std::move(done));
}

void ManualLoop::turn(bool /*wait*/) {
  for (const auto& done : std::exchange(finished_, {})) done();
  while (!schedule_.empty() && schedule_.begin()->first <= clock_)
    schedule_.begin()->second->fire();
}

TimePoint ManualLoop::nextDue() const {
  if (!finished_.empty()) return clock_;
  return schedule_.empty() ? TimePoint::max() : schedule_.begin()->first;
}

}  // namespace millrace
