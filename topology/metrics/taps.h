#pragma once

#include <map>
#include <string>
#include <vector>

#include "topology/base/clock.h"
#include "topology/message/field.h"

namespace millrace {

namespace proto {
class Command;
class Report;
}  // namespace proto

// `NAME=VALUE` holds if that header, property or `body` is VALUE, and `NAME~PART` if it has PART.
class TapFilter {
 public:
  static Result<TapFilter> parse(std::string_view text);
  bool holds(const Message& message) const;

 private:
  Field field_;
  std::string wanted_;
  bool isWhole_ = false;
};

// Lets through a steady number of events a second, and at first a second's worth at once.
class RateLimit {
 public:
  explicit RateLimit(double perSecond) : gap_(fromSeconds(1 / perSecond)) {}

  bool hasRoom(TimePoint now) const { return due_ < now + std::chrono::seconds(1); }
  void take(TimePoint now) { due_ = std::max(due_, now) + gap_; }

 private:
  Duration gap_;
  TimePoint due_;
};

// The taps that are open on one loop, and the samples that they have taken.
class Taps {
 public:
  // Keeps those that the command lists. Says whether any is open, or was until now.
  bool follow(const proto::Command& command);
  bool watches(std::string_view component, std::string_view stream) const;
  bool isEmpty() const { return taps_.empty(); }
  void offer(std::string_view component, std::string_view stream, const Message& message,
             TimePoint now);
  void moveSamplesTo(proto::Report& report);

 private:
  struct Tap {
    std::string component;
    std::string stream;
    RateLimit limit;
    std::vector<TapFilter> filters;
    std::vector<std::string> samples;

    bool watches(std::string_view from, std::string_view on) const {
      return component == from && (stream.empty() || stream == on);
    }
  };
  std::map<uint64_t, Tap> taps_;
};

}  // namespace millrace
