#pragma once

#include <string>
#include <vector>

#include "topology/config/setting.h"

namespace millrace {

struct Problem {
  bool isError = true;
  Place place;
  // What is wrong, and the fix.
  std::string message;

  // `alerts.yaml:14: bolts.hot.limt: unknown key; did you mean "limit"?`
  std::string describe() const;
};

// Gathers every mistake in a definition, so that one run reports them all.
class Problems {
 public:
  void error(const Place& place, std::string message);
  void warn(const Place& place, std::string message);

  size_t errorCount() const { return errorCount_; }
  const std::vector<Problem>& all() const { return problems_; }
  // One line each, in file order.
  std::string describe() const;

 private:
  std::vector<Problem> problems_;
  size_t errorCount_ = 0;
};

}  // namespace millrace
