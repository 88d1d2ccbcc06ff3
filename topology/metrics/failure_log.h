#pragma once

#include <deque>
#include <map>
#include <string>

#include "topology/api/status.h"

namespace millrace {

namespace proto {
class Report;
}

// Why source messages failed, grouped by cause. It keeps the causes that were seen last, and the
// last few cases of each, so that a flood of one kind can't hide a rare one.
class FailureLog {
 public:
  static constexpr size_t kMostCauses = 50;
  static constexpr size_t kMostCases = 5;

  // The message that failed, as far as it is known.
  struct Source {
    std::string_view id;
    uint32_t attempt = 0;
    std::string_view body;
  };

  // Says whether the cause is a new one.
  bool record(const Failure& failure, const Source& source);
  void report(proto::Report& report) const;

 private:
  struct Case {
    Failure failure;
    std::string messageId;
    uint32_t attempt = 0;
    std::string body;
    int64_t unixMilliseconds = 0;
  };
  struct Group {
    // Newest first.
    std::deque<Case> cases;
    uint64_t count = 0;
  };
  std::map<std::string, Group> groups_;
};

}  // namespace millrace
