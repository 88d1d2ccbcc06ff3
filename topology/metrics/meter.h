#pragma once

#include <deque>
#include <map>
#include <tuple>

#include "proto/control.pb.h"
#include "topology/base/clock.h"

namespace millrace {

// Turns one loop's reports into rates. Since they are worked out here, once, whoever asks gets them
// from a single answer, and the loop pays nothing for them.
class Meter {
 public:
  static constexpr Duration kWindow = std::chrono::seconds(5);

  // Fills in each task's `recent` and `full_seconds`, and each stream's `per_second`.
  void measure(proto::Report& report, TimePoint now);

 private:
  // A spout task that has moved away and back is reported twice, so the third part tells which.
  using TaskKey = std::tuple<std::string, uint32_t, uint32_t>;
  struct Snapshot {
    TimePoint time;
    std::map<TaskKey, proto::TaskReport> tasks;
  };

  // About one a second, oldest first.
  std::deque<Snapshot> earlier_;
  std::map<TaskKey, double> fullSeconds_;
  TimePoint lastReport_;
};

}  // namespace millrace
