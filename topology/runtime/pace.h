#pragma once

#include <ctime>
#include <utility>

#include "topology/base/clock.h"

namespace millrace {

// The clocks that a loop times its own work by. A simulation gives its own.
struct WorkClocks {
  // It moves once a scheduler tick, and costs a fifth of the precise one.
  TimePoint (*coarse)() = [] {
    timespec now;
    ::clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return TimePoint(std::chrono::seconds(now.tv_sec) + Duration(now.tv_nsec));
  };
  TimePoint (*precise)() = Clock::now;
};

// Keeps a loop's turns short, so that timers, sockets and peers are served under load, and knows
// whether the loop has time to spare.
class Pace {
 public:
  explicit Pace(WorkClocks clocks) : clocks_(clocks) {}

  TimePoint preciseNow() const { return clocks_.precise(); }
  void startSlice() { sliceEnd_ = clocks_.coarse() + kSlice; }
  bool sliceIsOver() const { return clocks_.coarse() >= sliceEnd_; }

  void noteWait(TimePoint from, TimePoint until) {
    if (until > from) waited_ += until - from;
    const Duration window = until - windowStart_;
    if (window < kWindow) return;
    saturated_ = waited_ * 10 < window;
    feedsItself_ = std::exchange(spoutEmitted_, false);
    waited_ = {};
    windowStart_ = until;
  }
  void noteSpoutEmit() { spoutEmitted_ = true; }

  bool isSaturated() const { return saturated_; }
  // Saturated by work of its own, so that peers gain nothing by sending it theirs.
  bool isBusy() const { return saturated_ && feedsItself_; }

 private:
  static constexpr Duration kSlice = std::chrono::milliseconds(2);
  static constexpr Duration kWindow = std::chrono::milliseconds(20);

  WorkClocks clocks_;
  TimePoint sliceEnd_;
  TimePoint windowStart_;
  Duration waited_{};
  bool saturated_ = false;
  bool spoutEmitted_ = false;
  bool feedsItself_ = false;
};

}  // namespace millrace
