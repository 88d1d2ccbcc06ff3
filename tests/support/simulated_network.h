#pragma once

#include <deque>
#include <map>
#include <random>
#include <set>

#include "topology/transport/network.h"

namespace millrace::test {

// Carries packets between loops in order, after a random delay, and loses them when told to.
class SimulatedNetwork {
 public:
  SimulatedNetwork(const TimePoint& clock, std::mt19937_64& random)
      : clock_(clock), random_(random) {}

  // The loop is on the network for as long as the result lives.
  std::unique_ptr<Network> attach(LoopId self);
  TimePoint nextArrival(LoopId at) const;

  // The next packets vanish, though their sender is told nothing.
  void dropNext(int packets) { toDrop_ += packets; }
  // The next packet loses its end.
  void cutNext() { ++toCut_; }
  // Nothing reaches or leaves these loops until then, and no connection closes.
  void isolate(std::set<LoopId> loops, TimePoint until);

  Duration longestDelay = std::chrono::microseconds(200);
  // Of blobs, so a measure of the tuples that crossed.
  uint64_t bytesCarried = 0;

 private:
  class Socket;
  using Inbox = std::multimap<TimePoint, std::pair<std::string, std::string>>;

  bool send(LoopId from, LoopId to, const std::string& frame, std::string blob);

  const TimePoint& clock_;
  std::mt19937_64& random_;
  std::map<LoopId, Inbox> inboxes_;
  std::map<std::pair<LoopId, LoopId>, TimePoint> lastArrival_;
  int toDrop_ = 0;
  int toCut_ = 0;
  std::set<LoopId> isolated_;
  TimePoint isolatedUntil_;
};

}  // namespace millrace::test
