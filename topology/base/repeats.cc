#include "topology/base/repeats.h"

namespace millrace {

bool Repeats::admits(const Line& line, TimePoint now) {
  constexpr size_t kMostLines = 128;
  if (seen_.size() >= kMostLines) {
    std::erase_if(seen_, [](const auto& entry) { return entry.second.count <= kShown; });
    if (seen_.size() >= kMostLines && !seen_.contains(line)) return true;
  }
  return ++seen_.try_emplace(line, Seen{now}).first->second.count <= kShown;
}

std::vector<std::pair<Repeats::Line, uint64_t>> Repeats::takeDue(TimePoint now) {
  std::vector<std::pair<Line, uint64_t>> leftOut;
  std::erase_if(seen_, [&](const auto& entry) {
    const auto& [line, seen] = entry;
    const bool due = now - seen.first >= kPeriod;
    if (due && seen.count > kShown) leftOut.emplace_back(line, seen.count - kShown);
    return due;
  });
  return leftOut;
}

}  // namespace millrace
