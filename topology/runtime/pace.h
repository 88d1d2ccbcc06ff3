#pragma once

#include <ctime>
#include <utility>

#include "topology/base/clock.h"

namespace millrace {

// Keeps a loop's turns short, so that timers, sockets and peers are served under load, and knows
// whether the loop has time to spare.
class Pace {
 public:
  void startSlice() { sliceEnd_ = coarseNanoseconds() + kSliceNanoseconds; }
  bool sliceIsOver() const { return coarseNanoseconds() >= sliceEnd_; }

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
  static constexpr int64_t kSliceNanoseconds = 2'000'000;
  static constexpr Duration kWindow = std::chrono::milliseconds(20);

  // It moves once a scheduler tick, and costs a fifth of the precise clock.
  static int64_t coarseNanoseconds() {
    timespec now;
    ::clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec * 1'000'000'000 + now.tv_nsec;
  }

  int64_t sliceEnd_ = 0;
  TimePoint windowStart_;
  Duration waited_{};
  bool saturated_ = false;
  bool spoutEmitted_ = false;
  bool feedsItself_ = false;
};

}  // namespace millrace
