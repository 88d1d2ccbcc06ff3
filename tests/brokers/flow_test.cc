// Messages on their way from a spout to a sink: how many are taken, and what comes out.
#include "tests/brokers/support/flow.h"

#include <fmt/core.h>

#include <csignal>
#include <fstream>
#include <thread>

namespace millrace::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;

using Relay = OnBroker;

TEST_P(Relay, OneFailureRepeatsOnlyThatMessage) {
  const Queue in = fresh();
  const Queue out = fresh();
  in.send({"1", "2", "3 fail ack", "4", "5"});
  Flow flow({in.keys(), out.keys()});
  flow.awaitAccepted(5);
  flow.stop();
  EXPECT_THAT(flow.tries(), testing::UnorderedElementsAre("1", "2", "3", "3", "4", "5"));
  EXPECT_THAT(out.takeNames(5), ElementsAre("1", "2", "3", "4", "5"));
}

TEST_P(Relay, KilledBeforeTheSinkConfirmsLosesNothing) {
  const Queue in = fresh();
  const Queue out = fresh();
  const auto stalled = makeTrialBroker();
  stalled->start();
  in.send({"first"});
  {
    Flow flow({in.keys(), Queue(stalled->url()).keys()});
    flow.awaitAccepted(1);
    stalled->process().signal(SIGSTOP);
    in.send(numbered(10));
    flow.awaitTries("m0");
  }
  Flow flow({in.keys(), out.keys()});
  EXPECT_EQ(out.takeNames(10), numbered(10));
}

TEST_P(Relay, TakesNoMoreThanMaxPending) {
  const Queue in = fresh();
  in.send(numbered(1000, " hold"));
  Flow flow({.spout = in.keys(), .config = "topology.max.spout.pending: 5"});
  ASSERT_TRUE(eventually([&] { return flow.tries().size() >= 5; }));
  EXPECT_EQ(in.takeAll(995).size(), 995);
  EXPECT_EQ(flow.tries().size(), 5);
}

TEST_P(Relay, StoppingGivesBackWhatWaitsForARetry) {
  const Queue in = fresh();
  in.send({"a fail", "b"});
  Flow flow({in.keys() + ", attempts: 1000"});
  flow.awaitAccepted(1);
  flow.stop();
  EXPECT_THAT(in.takeNames(1), ElementsAre("a"));
  EXPECT_THAT(in.deadLetters().takeNames(), IsEmpty());
}

TEST_P(Relay, EveryFormOfBodyIsReadAndSentOnAsItCame) {
  const std::string subject = "\x00\x53\x73\xc0\x07\x04\x40\x40\x40\xa1\x01T"s;
  const Texts bodies{"\x00\x53\x77\xa1\x02hi"s,                       // A string value.
                     "\x00\x53\x75\xa0\x02hi"s,                       // A data section.
                     "\x00\x53\x77\x40"s,                             // A null value.
                     "\x00\x53\x75\xa0\x01h\x00\x53\x75\xa0\x01i"s};  // Two data sections.
  const Queue in = fresh();
  const Queue out = fresh();
  for (const std::string& body : bodies) in.sendRaw({subject + body});
  Flow flow({in.keys(), out.keys()});
  flow.awaitAccepted(4);
  EXPECT_THAT(flow.tries(), ElementsAre("hi", "hi", "", "hi"));
  const Texts wires = out.takeRaw(4);
  for (size_t index = 0; index < bodies.size(); ++index) {
    EXPECT_THAT(wires[index], EndsWith(bodies[index]));
    EXPECT_THAT(wires[index], HasSubstr("\xa1\x01T"));
  }
}

TEST_P(Relay, LargeMessagesPassWhole) {
  const Queue in = fresh();
  const Queue out = fresh();
  const Texts bodies{"a ack " + std::string(12 << 20, 'a'), "b",
                     "c ack " + std::string(1 << 20, 'c')};
  in.send(bodies);
  Flow flow({in.keys(), out.keys()});
  flow.awaitAccepted(3);
  const std::vector<Message> arrived = out.takeAll(3);
  ASSERT_EQ(arrived.size(), 3);
  for (const Message& message : arrived)
    EXPECT_EQ(std::ranges::count(bodies, message.body().view()), 1);
}

TEST_P(Relay, SinkSendsDurableUnlessToldOtherwise) {
  for (const auto& [keys, persistent] : {std::pair{"", true}, {", deliveryMode: keep", false}}) {
    const Queue in = fresh();
    const Queue out = fresh();
    in.sendLines(R"({"headers": {"JMSDeliveryMode": 1}, "body": "a"})");
    const Flow flow({in.keys(), out.keys() + keys});
    EXPECT_EQ(out.take(1).at(0).headers().persistent, persistent) << keys;
  }
}

TEST_P(Relay, SinkTakesItsDestinationFromATemplateOrReplyTo) {
  const Queue in = fresh();
  const Queue east(url(), in.name() + ".east/ä");
  const Queue replies = fresh();
  east.send({});
  replies.send({});
  in.sendLines(fmt::format(R"({{"properties": {{"region": "east/ä"}}, "body": "a"}}
    {{"headers": {{"JMSReplyTo": "{}"}}, "body": "b"}}
    {{"body": "c"}})",
                           replies.name()));
  Flow flow({in.keys(),
             fmt::format("url: '{}', queue: '{}.##region##', replyTo: true", url(), in.name())});
  flow.awaitAccepted(2);
  EXPECT_THAT(east.takeNames(1), ElementsAre("a"));
  EXPECT_THAT(replies.takeNames(1), ElementsAre("b"));
  EXPECT_THAT(fieldOf(in.deadLetters().take(1).at(0), "millrace_reason"),
              HasSubstr("needs region, which the message lacks"));
}

TEST_P(Relay, JavaClientGetsBackWhatItSent) {
  MILLRACE_NEEDS(Broker::kArtemis)
  const Queue in = fresh();
  const Queue out = fresh();
  out.send({});
  // The spout and the sink are in different workers, so each message crosses ZeroMQ too.
  Flow flow({.spout = in.keys(),
             .sink = out.keys() + ", deliveryMode: keep",
             .config = "topology.workers: 2",
             .scripted = false});
  flow.awaitConnected();
  const std::string prefix =
      GetParam() == Broker::kArtemis || GetParam() == Broker::kTrial ? "" : "/queues/";
  const std::string javaUrl =
      serverOf(GetParam()).url() +
      (GetParam() == Broker::kRabbitQuorum ? "?amqp.vhost=vhost:quorum" : "");
  const Finished java =
      Process(javaCommand({"RoundTrip", javaUrl, prefix + in.name(), prefix + out.name()})).wait();
  EXPECT_EQ(java.out, fmt::format("{} came back the same\n", prefix.empty() ? 12 : 11))
      << java.err.substr(0, 3000) << flow.process().err();
}

TEST_P(Relay, DestinationIsTheSourceWhenTheSenderGaveNone) {
  const Queue in = fresh();
  const Queue out(url(), in.name() + ".out");
  out.send({});
  in.send({"a"});
  const Flow flow({in.keys(), fmt::format("url: '{}', queue: '##JMSDestination##.out'", url())});
  EXPECT_EQ(fieldOf(out.take(1).at(0), "JMSDestination"), out.name());
}

INSTANTIATE_TEST_SUITE_P(Each, Relay, everyBroker(), brokerName);

using RealRelay = OnBroker;

TEST_P(RealRelay, MissingComputedDestinationDeadLettersThatMessageAlone) {
  const Queue in = fresh();
  const Queue out = fresh();
  out.send({});
  const auto to = [](const std::string& queue, const std::string& body) {
    return fmt::format("{{\"properties\": {{\"to\": \"{}\"}}, \"body\": \"{}\"}}\n", queue, body);
  };
  in.sendLines(to(out.name(), "a") + to("missing.queue", "b") + to(out.name(), "c"));
  Flow flow({in.keys(), fmt::format("url: '{}', queue: '##to##'", url())});
  flow.awaitAccepted(2);
  EXPECT_THAT(out.takeNames(2), ElementsAre("a", "c"));
  EXPECT_THAT(fieldOf(in.deadLetters().take(1).at(0), "millrace_reason"),
              HasSubstr("\"missing.queue\" does not exist"));
}

long peakMegabytes(pid_t process) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  long kilobytes = -1;
  status >> kilobytes;
  return kilobytes / 1024;
}

// Proton reuses its buffers, and each that ever held a whole large message would stay that large.
TEST_P(RealRelay, LargeMessagesAmongSmallOnesDoNotSwellTheWorker) {
  const Queue in = fresh();
  const Queue out = fresh();
  Texts bodies = numbered(4000);
  for (size_t index = 500; index < bodies.size(); index += 35) bodies[index].resize(2'000'000, 'x');
  in.send(bodies);
  Flow flow({.spout = in.keys(), .sink = out.keys(), .scripted = false});
  flow.awaitAccepted(bodies.size());
  EXPECT_THAT(peakMegabytes(flow.process().pid()),
              testing::AllOf(testing::Gt(0), testing::Lt(100)));
  EXPECT_THAT(flow.stop(), testing::Not(HasSubstr("trying again")));
}

// The small first message earns the broker credit for all the large ones.
TEST_P(RealRelay, StalledFlowStopsABrokerThatStillHasCredit) {
  const Queue in = fresh();
  const auto late = makeTrialBroker();
  in.send({"small"});
  in.send(numbered(120, std::string(1'000'000, ' ')));
  Flow flow({.spout = in.keys(),
             .sink = Queue(late->url()).keys() + ", maxReconnectDelay: 100ms",
             .scripted = false});
  flow.awaitConnected();
  std::this_thread::sleep_for(std::chrono::seconds(2));
  late->start();
  flow.awaitAccepted(121);
  EXPECT_THAT(peakMegabytes(flow.process().pid()),
              testing::AllOf(testing::Gt(0), testing::Lt(100)));
  EXPECT_EQ(linesWith(flow.stop(), "in: broker"), 0);
}

TEST_P(RealRelay, FullQueueHoldsTheFlowBackAndUsesNoAttempt) {
  const Queue in = fresh();
  const Queue out = fresh("small.");
  in.send(numbered(20, " ack " + std::string(1000, 'x')));
  Flow flow({in.keys() + ", attempts: 1", out.keys()});
  flow.awaitLog("is full");
  EXPECT_EQ(out.takeNames(20), numbered(20));
  flow.awaitAccepted(20);
  EXPECT_THAT(in.deadLetters().takeNames(), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Each, RealRelay, bothRealBrokers(), brokerName);

TEST(RabbitMqRelay, MessageOverTheBrokersLimitIsDeadLetteredAlone) {
  MILLRACE_NEEDS(Broker::kRabbitClassic)
  const Queue in(urlOf(Broker::kTrial));
  const Queue out(urlOf(Broker::kRabbitClassic));
  in.send({"a", "big ack " + std::string(17 << 20, 'x'), "b"});
  Flow flow({in.keys(), out.keys()});
  flow.awaitAccepted(2);
  EXPECT_THAT(out.takeNames(2), ElementsAre("a", "b"));
  EXPECT_THAT(fieldOf(in.deadLetters().take(1).at(0), "millrace_reason"), HasSubstr("16777216"));
}

// A shared subscription that is not durable is a queue that goes with its last consumer.
TEST(RabbitMqRelay, QueueThatVanishesIsMadeAgainOrCostsOnlyItsOwnMessages) {
  MILLRACE_NEEDS(Broker::kRabbitClassic)
  const std::string url = urlOf(Broker::kRabbitClassic);
  const Queue vanishing(url);
  const Queue computed(url);
  const Queue fixed(url);
  const Queue other(url);
  other.send({});
  const auto replyingTo = [](const Queue& queue) {
    return fmt::format(R"({{"headers": {{"JMSReplyTo": "{}"}}, "body": "a"}})", queue.name()) +
           "\n";
  };
  Flow reader({fmt::format("url: '{}', topic: none, shared: true, durable: false, subscription: {}",
                           url, vanishing.name())});
  reader.awaitConnected();
  Flow replier({computed.keys(), fmt::format("url: '{}', replyTo: true", url)});
  Flow sender({fixed.keys(), vanishing.keys() + ", replyTo: true"});
  computed.sendLines(replyingTo(vanishing));
  // That shows that it has attached, and leaves its link to the queue unused.
  fixed.sendLines(replyingTo(other));
  sender.awaitAccepted(1);
  reader.awaitAccepted(1);
  reader.stop();
  ASSERT_TRUE(eventually(
      [&] { return runMillrace({"send", url, "--queue", vanishing.name()}).status == 1; }));

  computed.sendLines(replyingTo(vanishing) + replyingTo(other));
  EXPECT_THAT(fieldOf(computed.deadLetters().take(1).at(0), "millrace_reason"),
              HasSubstr("does not exist"));
  EXPECT_THAT(other.takeNames(2), ElementsAre("a", "a"));
  fixed.send({"after"});
  sender.awaitAccepted(2);
  EXPECT_THAT(vanishing.takeNames(1), ElementsAre("after"));
}

TEST(ArtemisRelay, JavaClientGetsRepliesOnATemporaryQueue) {
  MILLRACE_NEEDS(Broker::kArtemis)
  const Queue in(urlOf(Broker::kArtemis));
  Flow flow({.spout = in.keys(),
             .sink = fmt::format("url: '{}', replyTo: true, deliveryMode: keep", in.url()),
             .scripted = false});
  flow.awaitConnected();
  const Finished java =
      Process(javaCommand({"RoundTrip", in.url(), in.name(), "temporary"})).wait();
  EXPECT_EQ(java.out, "12 came back the same\n")
      << java.err.substr(0, 3000) << flow.process().err();
}

TEST(ArtemisRelay, DropsARepeatButNoMessageThatOnlyLooksLikeOne) {
  MILLRACE_NEEDS(Broker::kArtemis)
  const Queue in(urlOf(Broker::kArtemis));
  const Queue out(in.url());
  in.sendLines(R"({"headers": {"JMSMessageID": "ID:1"}, "body": "repeated"}
    {"headers": {"JMSMessageID": "ID:1"}, "body": "repeated"}
    {"headers": {"JMSMessageID": "ID:1"}, "body": "same-id"}
    {"headers": {"JMSMessageID": "ID:1"}, "properties": {"other": 1}, "body": "repeated"}
    {"body": "no-id"}
    {"body": "no-id"})");
  Flow flow({in.keys(), out.keys()});
  flow.awaitAccepted(6);
  EXPECT_THAT(out.takeNames(5), ElementsAre("no-id", "no-id", "repeated", "repeated", "same-id"));
}

}  // namespace
}  // namespace millrace::test
