#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "tests/cluster_rig/line_ledger.h"
#include "tests/cluster_rig/network.h"
#include "topology/base/clock.h"

namespace millrace::test {

// RabbitMQ, as the hosts reach it. It is started on first use, and takes the password that is in
// the variable BROKER_PASSWORD, which this sets.
std::string brokerUrl();

// The keys of a JMS spout or sink that reaches the broker at `url` from a host.
std::string jmsKeys(const std::string& url);
// The keys of a bolt that cuts a ledger's messages into lines.
inline constexpr std::string_view kCutterKeys =
    "type: select, "
    "Ruleset: [{Name: lines, JMSPropertyGroup: [{JMSType: ^lines$}], EOTBytes: 0x0a, Offtail: 1}]";

// Writes a topology that reads the queue NAME.in, cuts each message into lines in the bolt `lines`,
// and sends those to NAME.out. Its groupings make all its workers take part.
std::string writeTopology(const ScratchFolder& folder, const std::string& name,
                          const std::string& config = "topology.workers: 1", int tasks = 1,
                          int sinks = 3);

// Sends a ledger's messages to such a topology, and notes what comes out.
class Load {
 public:
  struct Plan {
    std::string name;
    std::string sourceUrl;
    // Empty if the lines go elsewhere, and are given to `noteLine`.
    std::string sinkUrl;
    LineLedger::Shape shape{2};
    int messagesEachSecond = 0;
    // It sends nothing while so many are unfinished.
    size_t mostOpen = SIZE_MAX;
    // Whether to read NAME.in.dead too.
    bool takesDeadLetters = false;
  };
  explicit Load(Plan plan);
  // At a steady rate, on the broker of `brokerUrl`.
  explicit Load(const std::string& name, int messagesEachSecond = 200);

  // Sends so many on top of the steady rate, as fast as they are taken.
  void addMessages(size_t count) { extra_ += count; }
  // Makes it a slow reader of NAME.out. With 0 it reads all that comes.
  void limitTaking(int linesEachSecond) { linesEachSecond_ = linesEachSecond; }
  void noteLine(const Message& line);
  void stopSending() { sends_ = false; }
  // Takes all that is still in NAME.in. No worker may be connected.
  void searchSource();

  // Until so many more lines have come out for the first time.
  void awaitMore(size_t lines = 100) const;
  // Until all that has been sent so far has come out. That may take RabbitMQ's three heartbeats,
  // for what it had given to a host that has vanished.
  void awaitCatchingUp() const;
  // The longest time with no output since the last call.
  Duration takeLongestGap();
  TimePoint firstOutputAt() const;

  struct Progress {
    size_t sent = 0;
    size_t finished = 0;
    size_t outputs = 0;
    size_t oldestOpen = 0;
    // How many of `addMessages` it has yet to send.
    size_t owed = 0;
  };
  Progress progress() const;

  using Outcome = LineLedger::Outcome;
  Outcome outcome() const;
  // Stops sending, and waits for a while for whatever is missing.
  Outcome finish();

 private:
  class Clients;

  Plan plan_;
  std::atomic<bool> sends_ = true;
  std::atomic<size_t> extra_ = 0;
  std::atomic<int> linesEachSecond_ = 0;
  std::atomic<bool> searches_ = false;
  mutable std::mutex mutex_;
  LineLedger ledger_;
  TimePoint firstAt_;
  TimePoint lastAt_ = Clock::now();
  Duration longestGap_{};
  std::jthread thread_;
};

}  // namespace millrace::test
