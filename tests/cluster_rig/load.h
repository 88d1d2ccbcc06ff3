#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "tests/cluster_rig/network.h"
#include "topology/base/clock.h"

namespace millrace::test {

// RabbitMQ, as the hosts reach it. It is started on first use, and takes the password that is in
// the variable BROKER_PASSWORD, which this sets.
std::string brokerUrl();

// Writes a topology that reads the queue NAME.in, cuts each message into lines in the bolt `lines`,
// and sends those to NAME.out. Its groupings make all its workers take part.
std::string writeTopology(const ScratchFolder& folder, const std::string& name,
                          const std::string& config = "topology.workers: 1", int tasks = 1,
                          int sinks = 3);

// Sends numbered lines to such a topology at a steady rate, and notes what comes out.
class Load {
 public:
  explicit Load(std::string name, int messagesEachSecond = 200);

  // Until so many more lines have come out for the first time.
  void awaitMore(size_t lines = 100) const;
  // Until all that has been sent so far has come out. That may take RabbitMQ's three heartbeats,
  // for what it had given to a host that has vanished.
  void awaitCatchingUp() const;
  // The longest time with no output since the last call.
  Duration takeLongestGap();
  TimePoint firstOutputAt() const;

  struct Outcome {
    size_t messages = 0;
    size_t lostLines = 0;
    size_t duplicates = 0;
  };
  // Stops sending, and waits for a while for whatever is missing.
  Outcome finish();

 private:
  void run(const std::stop_token& stop);
  void note(size_t line);
  bool hasAllBefore(size_t line) const;

  std::string name_;
  int messagesEachSecond_;
  std::string url_;
  std::atomic<bool> sends_ = true;
  std::atomic<size_t> messages_ = 0;
  std::atomic<size_t> distinct_ = 0;
  mutable std::mutex mutex_;
  std::vector<bool> seen_;
  size_t duplicates_ = 0;
  TimePoint firstAt_;
  TimePoint lastAt_ = Clock::now();
  Duration longestGap_{};
  std::jthread thread_;
};

}  // namespace millrace::test
