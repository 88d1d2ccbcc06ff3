#pragma once

#include <map>
#include <string>

#include "topology/base/clock.h"

namespace millrace::amqp {

// Logs a lasting or recurring trouble once a minute, and not at each retry, and then its end.
class TroubleLog {
 public:
  // An empty reason says that all is well.
  void report(std::string_view who, const std::string& reason, TimePoint now);

 private:
  std::map<std::string, TimePoint> logged_;
  bool owesRecovery_ = false;
};

}  // namespace millrace::amqp
