#pragma once

#include <map>
#include <string>

#include "topology/api/status.h"

namespace millrace {

namespace proto {
class Report;
}

// Why source messages failed, grouped by cause. It keeps the causes that were seen last.
class FailureLog {
 public:
  static constexpr size_t kMostCauses = 50;

  // Says whether the cause is a new one.
  bool record(const Failure& failure, std::string_view messageId);
  void report(proto::Report& report) const;

 private:
  struct Group {
    Failure latest;
    std::string messageId;
    uint64_t count = 0;
    int64_t unixMilliseconds = 0;
  };
  std::map<std::string, Group> groups_;
};

}  // namespace millrace
