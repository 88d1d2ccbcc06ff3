#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "topology/base/result.h"

namespace millrace {

// The output that `try --expect` asks for: one JSON line for each message, in order. A line gives
// only what matters. `properties` is the whole set, and a header or key that is null must be
// absent.
class Expectations {
 public:
  static Result<Expectations> read(const std::string& path);

  // Compares the next line of output.
  void check(std::string_view outputLine);
  // Each difference, once all the output has been checked.
  std::vector<std::string> differences() const;
  size_t size() const { return lines_.size(); }

 private:
  struct Line {
    std::string place;
    std::string json;
  };

  std::vector<Line> lines_;
  size_t checked_ = 0;
  std::vector<std::string> differences_;
};

}  // namespace millrace
