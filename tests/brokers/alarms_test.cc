// Under a memory or disk alarm RabbitMQ takes no message, and it is its readers that end the alarm.
#include <fmt/core.h>

#include <thread>

#include "tests/brokers/support/flow.h"

namespace millrace::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class RabbitMqAlarm : public testing::Test {
 protected:
  void SetUp() override { MILLRACE_NEEDS(Broker::kRabbitClassic) }
  void TearDown() override {
    if (isRaised_) clearAlarm();
  }

  void raiseAlarm() { setWatermark("0", true); }
  void clearAlarm() { setWatermark("0.6", false); }
  static std::string url() { return urlOf(Broker::kRabbitClassic); }
  // With its dead-letter queue, which can't be made during an alarm.
  static Queue sourceOf(const Texts& bodies) {
    Queue source(url());
    source.send(bodies);
    source.deadLetters().send({});
    return source;
  }

 private:
  void setWatermark(const std::string& share, bool raises) {
    serverOf(Broker::kRabbitClassic).administer({"set_vm_memory_high_watermark", share});
    isRaised_ = raises;
  }

  bool isRaised_ = false;
};

TEST_F(RabbitMqAlarm, OutputsAndDeadLettersWaitAndUseNoAttempt) {
  const Queue in = sourceOf({"poison fail"});
  const Queue out(url());
  in.send(numbered(500));
  out.send({});
  raiseAlarm();
  Flow flow({.spout = in.keys() + ", attempts: 1, heartbeat: 2s",
             .sink = out.keys() + ", heartbeat: 2s",
             .config = "topology.message.timeout.secs: 1"});
  flow.awaitTries("poison");
  std::this_thread::sleep_for(std::chrono::seconds(5));
  EXPECT_THAT(out.takeNames(), IsEmpty());

  clearAlarm();
  flow.awaitAccepted(500);
  EXPECT_EQ(out.takeNames(500), numbered(500));
  EXPECT_THAT(in.deadLetters().takeNames(1), ElementsAre("poison"));
  EXPECT_EQ(flow.tries().size(), 501);
}

TEST_F(RabbitMqAlarm, AQueueIsRead) {
  const Queue in = sourceOf(numbered(500));
  raiseAlarm();
  Flow flow({in.keys()});
  flow.awaitAccepted(500);
  EXPECT_EQ(flow.tries().size(), 500);
}

TEST_F(RabbitMqAlarm, ASubscriptionIsReadAndIsBoundAfterwards) {
  const std::string first = freshName("topic");
  const std::string second = freshName("topic");
  const auto subscriber = [&](const std::string& topic) {
    return FlowPlan{fmt::format("url: '{0}', topic: {1}, subscription: {2}, deadLetter: {2}.dead",
                                url(), topic, first)};
  };
  const auto publish = [&](const std::string& topic, const std::string& body) {
    EXPECT_EQ(runMillrace({"send", url(), "--topic", topic}, {jsonLinesOf({body})}).status, 0);
  };
  Queue(url(), first).deadLetters().send({});
  Flow(subscriber(first)).awaitConnected();
  publish(first, "before");
  raiseAlarm();
  Flow flow(subscriber(second));
  flow.awaitAccepted(1);

  clearAlarm();
  EXPECT_TRUE(eventually([&] {
    publish(second, "after");
    return flow.tries().size() > 1;
  }));
  EXPECT_EQ(linesWith(flow.stop(), "trying again"), 0);
}

TEST_F(RabbitMqAlarm, ANewSubscriptionWaitsForItsEnd) {
  const std::string topic = freshName("topic");
  raiseAlarm();
  Flow flow({fmt::format("url: '{0}', topic: {1}, subscription: {1}", url(), topic)});
  std::this_thread::sleep_for(std::chrono::seconds(4));
  clearAlarm();
  flow.awaitConnected();
  EXPECT_EQ(runMillrace({"send", url(), "--topic", topic}, {jsonLinesOf({"after"})}).status, 0);
  flow.awaitAccepted(1);
}

}  // namespace
}  // namespace millrace::test
