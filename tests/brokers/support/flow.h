#pragma once

#include <gmock/gmock.h>

#include "tests/brokers/support/queues.h"
#include "tests/brokers/support/servers.h"

namespace millrace::test {

// A topology of one line: a JMS spout, then the scripted bolt, a JMS sink or both.
struct FlowPlan {
  // Keys, as inside a YAML map's braces. With no sink keys there is no sink.
  std::string spout;
  std::string sink;
  std::string config;
  bool scripted = true;
  // Ends by itself, once it is idle.
  bool untilIdle = false;
  // Has Proton log each frame.
  bool traced = false;
};

// `millrace run` with tests/scripted built in. Destroying it kills it outright.
class Flow {
 public:
  explicit Flow(const FlowPlan& plan);

  Process& process() { return process_; }
  // The names that the scripted bolt has seen, in order.
  Texts tries() const { return linesOf(process_.out()); }

  // Each throws, with the log, if it does not come to pass.
  void awaitLog(const std::string& text);
  void awaitConnected() { awaitLog("[up"); }
  void awaitAccepted(size_t count);
  void awaitTries(const std::string& name, size_t count = 1);
  // Stops it in good order, and returns its log.
  std::string stop();

  static Finished runToEnd(FlowPlan plan);

 private:
  void await(const std::string& what, const std::function<bool()>& holds);

  ScratchFolder folder_;
  Process process_;
};

// A test that runs against each broker given to INSTANTIATE_TEST_SUITE_P.
class OnBroker : public testing::TestWithParam<Broker> {
 protected:
  void SetUp() override { MILLRACE_NEEDS(GetParam()) }
  static std::string url() { return urlOf(GetParam()); }
  static Queue fresh(std::string_view prefix = "q") { return Queue(url(), freshName(prefix)); }
};

inline std::string brokerName(const testing::TestParamInfo<Broker>& info) {
  return nameOf(info.param);
}

inline auto everyBroker() {
  return testing::Values(Broker::kTrial, Broker::kRabbitClassic, Broker::kRabbitQuorum,
                         Broker::kArtemis);
}

inline auto bothRealBrokers() {
  return testing::Values(Broker::kRabbitClassic, Broker::kArtemis);
}

// How many of the text's lines have `part` in them.
size_t linesWith(const std::string& text, std::string_view part);

}  // namespace millrace::test
