#include "topology/config/problems.h"

#include <map>

#include "topology/base/text.h"

namespace millrace {

std::string Problem::describe() const {
  std::string line;
  if (place.file) {
    line = place.file->path + (place.line > 0 ? ":" + std::to_string(place.line) : "") + ": ";
  }
  if (!isError) line += "warning: ";
  if (!place.path.empty()) line += place.path + ": ";
  return printable(line + message);
}

void Problems::error(const Place& place, std::string message) {
  problems_.push_back({true, place, std::move(message)});
  ++errorCount_;
}

void Problems::warn(const Place& place, std::string message) {
  problems_.push_back({false, place, std::move(message)});
}

std::string Problems::describe() const {
  // Those of one line keep their order.
  std::multimap<std::pair<std::string_view, int>, const Problem*> sorted;
  for (const Problem& problem : problems_) {
    const Place& place = problem.place;
    sorted.emplace(std::pair(place.file ? std::string_view(place.file->path) : "", place.line),
                   &problem);
  }
  std::string lines;
  for (const auto& [place, problem] : sorted) lines += problem->describe() + "\n";
  return lines;
}

}  // namespace millrace
