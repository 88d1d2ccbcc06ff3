#pragma once

#include <map>
#include <string>
#include <vector>

#include "topology/base/clock.h"

namespace millrace {

// Tells which of a flood of equal lines to leave out, and later how many those were.
class Repeats {
 public:
  static constexpr uint64_t kShown = 5;
  static constexpr Duration kPeriod = std::chrono::seconds(10);
  // A level and a text.
  using Line = std::pair<int, std::string>;

  bool admits(const Line& line, TimePoint now);
  // Forgets the lines whose period is over, and gives how many times each was left out, if at all.
  std::vector<std::pair<Line, uint64_t>> takeDue(TimePoint now);

 private:
  struct Seen {
    TimePoint first;
    uint64_t count = 0;
  };
  std::map<Line, Seen> seen_;
};

}  // namespace millrace
