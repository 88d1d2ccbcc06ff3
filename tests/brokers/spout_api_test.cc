// JmsSpout as a C++ class, called method by method with no engine around it.
#include "spouts/jms/jms_spout.h"
#include "tests/brokers/support/flow.h"

namespace millrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

class Provider final : public JmsProvider {
 public:
  Provider(std::string url, amqp::Destination destination)
      : url_(std::move(url)), destination_(std::move(destination)) {}
  amqp::ConnectionSettings connectionFactory() const override {
    return {.urls = {*amqp::BrokerUrl::parse(url_)}};
  }
  amqp::Destination destination() const override { return destination_; }

 private:
  std::string url_;
  amqp::Destination destination_;
};

class LengthProducer final : public JmsTupleProducer {
  Result<Message> toTuple(Message received) override {
    if (received.body().empty()) throw std::runtime_error("nothing to measure");
    received.setProperty(Bytes::literal("length"), Value::integer(received.body().size()));
    return received;
  }
  std::vector<std::string> declareOutputFields() const override { return {"length"}; }
};

struct OpenSpout : JmsSpout {
  using JmsSpout::getSession;
};

class Host final : public SpoutCollector {
 public:
  explicit Host(JmsSpout& spout) {
    Keys keys;
    Problems problems;
    spout.describe(keys);
    const Setting noKeys{.kind = Setting::Kind::kMap};
    spout.prepare(Given(noKeys, keys, problems), declaration);
    EXPECT_EQ(problems.describe(), "");
  }

  void runUntil(JmsSpout& spout, const std::function<bool()>& done) {
    ASSERT_TRUE(eventually([&] {
      loop_->turn(false);
      spout.nextTuple();
      spout.flush();
      return done();
    }));
  }

  void emit(StreamId /*stream*/, const Message& message, MessageId id) override {
    emitted.emplace_back(id, message);
  }
  size_t inFlight() const override { return 0; }
  size_t maxPending() const override { return 10; }
  size_t maxPendingBytes() const override { return 1000; }
  SourceCounts& counts() override { return counts_; }
  void finish() override {}
  const std::string& topologyName() const override { return name_; }
  const std::string& componentId() const override { return name_; }
  uint32_t taskIndex() const override { return 0; }
  uint32_t taskCount() const override { return 1; }
  const std::vector<std::string>& fileRoots() const override { return roots_; }
  EventLoop& loop() override { return *loop_; }
  uint64_t& ruleCounter(std::string_view /*rule*/, std::string_view event) override {
    return events[std::string(event)];
  }
  void holdBack(std::string /*reason*/) override {}
  void proceed() override {}
  void abort(std::string reason) override { ADD_FAILURE() << reason; }
  bool explaining() const override { return false; }
  void explain(std::string /*line*/) override {}

  Declaration declaration;
  std::vector<std::pair<MessageId, Message>> emitted;
  std::map<std::string, uint64_t> events;

 private:
  static inline const std::unique_ptr<EventLoop> loop_ = makeEventLoop();
  SourceCounts counts_;
  std::string name_ = "api";
  std::vector<std::string> roots_;
};

TEST(JmsSpoutApi, SettersAndDefaults) {
  JmsSpout spout;
  EXPECT_EQ(spout.getJmsAcknowledgeMode(), AcknowledgeMode::kIndividual);
  spout.setJmsAcknowledgeMode(AcknowledgeMode::kClient);
  EXPECT_EQ(spout.getJmsAcknowledgeMode(), AcknowledgeMode::kClient);
  spout.setIndividualAcks();
  EXPECT_EQ(spout.getJmsAcknowledgeMode(), AcknowledgeMode::kIndividual);

  EXPECT_TRUE(spout.isDistributed());
  spout.setJmsProvider(
      std::make_shared<Provider>("localhost", amqp::Destination{"t", DestinationKind::kTopic}));
  EXPECT_FALSE(spout.isDistributed());
  EXPECT_THAT(spout.getComponentConfiguration(),
              ElementsAre(Pair("topology.max.task.parallelism", "1")));
  EXPECT_TRUE(Host(spout).declaration.singleton);
  spout.setDistributed(true);
  EXPECT_FALSE(Host(spout).declaration.singleton);
}

TEST(JmsSpoutApi, FromOpenToClose) {
  const Queue queue(urlOf(Broker::kTrial));
  queue.send({"one", "", "three"});
  OpenSpout spout;
  spout.setJmsProvider(std::make_shared<Provider>(queue.url(), amqp::Destination{queue.name()}));
  spout.setJmsTupleProducer(std::make_shared<LengthProducer>());
  EXPECT_THAT(spout.declareOutputFields(), ElementsAre("length"));
  Host host(spout);
  spout.open(host);
  EXPECT_EQ(spout.getSession(), nullptr);
  spout.activate();
  host.runUntil(spout, [&] { return host.emitted.size() == 2 && host.counts().deadLettered == 1; });
  EXPECT_NE(spout.getSession(), nullptr);
  EXPECT_EQ(fieldOf(host.emitted[1].second, "length"), "5");

  spout.ack(host.emitted[0].first);
  spout.fail(host.emitted[1].first, {.outcome = Outcome::kFailed});
  spout.ack(host.emitted[1].first);
  spout.ack(12345);
  EXPECT_EQ(host.events["late"], 2);

  // What waits for its retry goes back to the broker.
  spout.deactivate();
  spout.flush();
  EXPECT_THAT(queue.takeNames(1), ElementsAre("three"));
  queue.send({"four"});
  spout.activate();
  host.runUntil(spout, [&] { return host.emitted.size() == 3; });
  spout.close();
  host.runUntil(spout, [&] { return !spout.busy(); });
  EXPECT_THAT(queue.takeNames(1), ElementsAre("four"));
  EXPECT_THAT(fieldOf(queue.deadLetters().take(1).at(0), "millrace_reason"),
              HasSubstr("nothing to measure"));
}

}  // namespace
}  // namespace millrace::test
