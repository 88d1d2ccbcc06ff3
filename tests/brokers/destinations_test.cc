// Topics, subscriptions, selectors and address forms.
#include <fmt/core.h>

#include "tests/brokers/support/flow.h"

namespace millrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Topics : public OnBroker {
 protected:
  FlowPlan subscriber(const std::string& name, const std::string& more = {}) const {
    return {fmt::format("url: '{}', topic: {}, subscription: {}.{}{}", url(), topic_, topic_, name,
                        more)};
  }
  void publish(const Texts& bodies) const {
    const Finished sent = runMillrace({"send", url(), "--topic", topic_}, {jsonLinesOf(bodies)});
    ASSERT_EQ(sent.status, 0) << sent.err;
  }
  const std::string& topic() const { return topic_; }

 private:
  std::string topic_ = freshName("prices");
};

TEST_P(Topics, EverySubscriberSeesEveryMessageOnce) {
  // A topic's spout is one task, whatever its parallelism.
  Flow first(subscriber("first", ", parallelism: 3"));
  Flow second(subscriber("second", ", durable: false"));
  first.awaitConnected();
  second.awaitConnected();
  publish(numbered(20));
  for (Flow* flow : {&first, &second}) {
    flow->awaitAccepted(20);
    flow->stop();
    EXPECT_EQ(flow->tries(), numbered(20));
  }
}

TEST_P(Topics, OnlyADurableSubscriptionKeepsMessagesWhileStopped) {
  const FlowPlan durable = subscriber("durable");
  const FlowPlan passing = subscriber("passing", ", durable: false");
  for (const FlowPlan& plan : {durable, passing}) {
    Flow flow(plan);
    flow.awaitConnected();
    flow.stop();
  }
  publish({"meanwhile"});
  Flow keeps(durable);
  Flow forgets(passing);
  forgets.awaitConnected();
  publish({"after"});
  keeps.awaitTries("after");
  forgets.awaitTries("after");
  EXPECT_THAT(keeps.tries(), ElementsAre("meanwhile", "after"));
  EXPECT_THAT(forgets.tries(), ElementsAre("after"));
}

TEST_P(Topics, MembersOfASharedSubscriptionSplitTheMessages) {
  for (const std::string durable : {"true", "false"}) {
    FlowPlan plan = subscriber("shared-" + durable, ", shared: true, durable: " + durable);
    plan.config = "topology.max.spout.pending: 10";
    Flow first(plan);
    first.awaitConnected();
    Flow second(plan);
    second.awaitConnected();
    publish(numbered(20, " hold"));
    Texts seen;
    EXPECT_TRUE(eventually([&] {
      seen = linesOf(first.process().out() + second.process().out());
      return seen.size() >= 20;
    }));
    EXPECT_THAT(seen, testing::UnorderedElementsAreArray(numbered(20))) << durable;
  }
}

TEST_P(Topics, SinkPublishesAndDeadLettersGoToAQueue) {
  Flow listener(subscriber("listener"));
  listener.awaitConnected();
  const Queue in = fresh();
  in.send({"good", "bad reject"});
  const Flow sender({.spout = in.keys(),
                     .sink = fmt::format("url: '{}', topic: {}", url(), topic()),
                     .scripted = false});
  listener.awaitAccepted(1);
  const std::vector<Message> letters = Queue(url(), topic() + ".dead").takeAll(1);
  ASSERT_THAT(namesOf(letters), ElementsAre("bad"));
  EXPECT_EQ(fieldOf(letters[0], "millrace_topic"), topic());
}

INSTANTIATE_TEST_SUITE_P(Each, Topics, everyBroker(), brokerName);

constexpr const char* kRegions = R"({"properties": {"region": "us"}, "body": "us"}
                                    {"properties": {"region": "eu"}, "body": "eu"})";
constexpr const char* kSelector = R"(, selector: "region = 'eu'")";

TEST(Selector, IsAppliedByArtemisWhichRefusesAWrongOne) {
  MILLRACE_NEEDS(Broker::kArtemis)
  const Queue queue(urlOf(Broker::kArtemis));
  queue.sendLines(kRegions);
  Flow flow({queue.keys() + kSelector});
  flow.awaitAccepted(1);
  flow.stop();
  EXPECT_THAT(flow.tries(), ElementsAre("eu"));
  const Finished wrong = Flow::runToEnd({queue.keys() + ", selector: region = = 1"});
  EXPECT_EQ(wrong.status, 1);
  EXPECT_THAT(wrong.err, HasSubstr("region = = 1"));
  EXPECT_THAT(queue.takeNames(1), ElementsAre("us"));
}

using IgnoredSelector = OnBroker;

TEST_P(IgnoredSelector, IsRefusedAtStart) {
  const Queue queue = fresh();
  queue.sendLines(kRegions);
  const Finished run = Flow::runToEnd({queue.keys() + kSelector});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("does not apply JMS selectors"));
  EXPECT_THAT(queue.takeNames(2), ElementsAre("eu", "us"));
}

INSTANTIATE_TEST_SUITE_P(Each, IgnoredSelector,
                         testing::Values(Broker::kTrial, Broker::kRabbitClassic), brokerName);

using OwnAddressForm = OnBroker;

TEST_P(OwnAddressForm, IsUsedAsItIs) {
  const Queue queue = fresh();
  queue.send({"good", "bad reject"});
  const std::string prefix = GetParam() == Broker::kArtemis ? queue.name() + "::" : "/queues/";
  Flow flow({Queue(url(), prefix + queue.name()).keys()});
  flow.awaitAccepted(1);
  EXPECT_THAT(queue.deadLetters().takeNames(1), ElementsAre("bad"));
  flow.stop();
  EXPECT_THAT(flow.tries(), ElementsAre("good", "bad"));
  EXPECT_THAT(queue.takeNames(), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Each, OwnAddressForm, bothRealBrokers(), brokerName);

TEST(RabbitMqTopic, SinkReachesMoreTopicsThanASessionHasLinks) {
  MILLRACE_NEEDS(Broker::kRabbitClassic)
  const Queue in(urlOf(Broker::kRabbitClassic));
  in.send(numbered(600));
  Flow flow(
      {.spout = in.keys(),
       .sink = fmt::format("url: '{}', topic: 'many.##body##', needsSubscriber: false", in.url()),
       .scripted = false});
  flow.awaitAccepted(600);
  EXPECT_EQ(linesWith(flow.stop(), "trying again"), 0);
}

TEST(RabbitMqTopic, SinkWaitsForASubscriberUnlessToldNotTo) {
  MILLRACE_NEEDS(Broker::kRabbitClassic)
  const Queue in(urlOf(Broker::kRabbitClassic));
  const std::string topic = fmt::format("url: '{}', topic: {}", in.url(), freshName("news"));
  in.send({"unheard"});
  Flow careless({in.keys(), topic + ", needsSubscriber: false"});
  careless.awaitAccepted(1);
  careless.stop();
  in.send({"kept"});
  Flow careful({in.keys(), topic});
  careful.awaitLog("has no subscriber");
  Flow listener({topic + ", durable: false"});
  listener.awaitAccepted(1);
  EXPECT_THAT(listener.tries(), ElementsAre("kept"));
}

}  // namespace
}  // namespace millrace::test
