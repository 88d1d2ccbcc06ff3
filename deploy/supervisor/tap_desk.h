#pragma once

#include <map>

#include "proto/control.pb.h"
#include "topology/base/clock.h"
#include "topology/base/result.h"

namespace millrace {

// Keeps each tap's samples until its reader comes for them. A tap closes by itself when its reader
// stops coming, so one that is killed leaves no cost behind.
class TapDesk {
 public:
  static constexpr size_t kMostTaps = 8;
  static constexpr double kFastest = 1000;

  // Opens the tap or keeps it open, and gives what it has taken since the last call, as JSON lines.
  Result<std::string> collect(const proto::TapOrder& order, TimePoint now);
  void deliver(const proto::TapSample& sample);
  // Lists the taps that are still open in `orders`.
  void list(proto::Command& orders, TimePoint now);

 private:
  struct Tap {
    proto::TapOrder order;
    TimePoint lastRead;
    std::string lines;
  };
  std::map<uint64_t, Tap> taps_;
};

}  // namespace millrace
