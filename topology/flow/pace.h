#pragma once

#include <algorithm>
#include <cstdint>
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
  void startSlice() {
    lastRead_ = clocks_.coarse();
    sliceEnd_ = lastRead_ + kSlice;
    untilRead_ = stride_ = 1;
  }
  bool sliceIsOver() { return --untilRead_ == 0 && readClock(); }
  // A large message may be slow, however quick the steps before it were.
  void noteMessage(size_t bytes) {
    if (bytes > kMostQuickBytes) untilRead_ = 1;
  }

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
  // While the clock stands still the steps are quick, and it is read after ever more of them.
  [[gnu::noinline]] bool readClock() {
    const TimePoint now = clocks_.coarse();
    const bool isOver = now >= sliceEnd_;
    const bool moved = std::exchange(lastRead_, now) != now;
    untilRead_ = stride_ = isOver || moved ? 1 : std::min(2 * stride_, kLongestStride);
    return isOver;
  }

  static constexpr uint32_t kLongestStride = 32;
  static constexpr size_t kMostQuickBytes = size_t{64} << 10;
  static constexpr Duration kSlice = std::chrono::milliseconds(2);
  static constexpr Duration kWindow = std::chrono::milliseconds(20);

  WorkClocks clocks_;
  TimePoint sliceEnd_;
  TimePoint lastRead_;
  uint32_t stride_ = 1;
  uint32_t untilRead_ = 1;
  TimePoint windowStart_;
  Duration waited_{};
  bool saturated_ = false;
  bool spoutEmitted_ = false;
  bool feedsItself_ = false;
};

}  // namespace millrace
