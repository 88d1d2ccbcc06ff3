// Messages that can't be processed, and the verbs that list them and send them back.
#include <set>

#include <csignal>

#include "tests/brokers/support/flow.h"

namespace millrace::test {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;

Finished call(const std::string& verb, const Queue& queue, const Texts& options = {}) {
  Texts arguments{verb, queue.url(), "--queue", queue.name()};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return runMillrace(arguments);
}

bool hasLetters(const Queue& dead, size_t count) {
  return linesOf(call("dead-letters", dead).out).size() > count;
}

void awaitLetters(const Queue& dead, size_t count) {
  ASSERT_TRUE(eventually([&] { return hasLetters(dead, count); }));
}

// Runs the messages in `queue` until `count` of them are dead letters.
void deadLetter(const Queue& queue, size_t count) {
  Flow flow({queue.keys()});
  flow.awaitConnected();
  awaitLetters(queue.deadLetters(), count);
  flow.stop();
}

using DeadLetters = OnBroker;

TEST_P(DeadLetters, ChosenOnesGoBackAsTheyWereAndTheRestStay) {
  const Queue queue = fresh();
  const Queue dead = queue.deadLetters();
  queue.sendLines(
      R"({"headers": {"JMSMessageID": "ID:a", "JMSType": "t"}, "properties": {"n": 7}, "body": "a reject"}
    {"body": "b reject"}
    {"body": "c reject"}
    {"body": "d reject"})");
  deadLetter(queue, 4);
  EXPECT_THAT(
      call("dead-letters", dead).out,
      AllOf(HasSubstr("work"), HasSubstr("told to reject a"), HasSubstr("told to reject d")));

  EXPECT_EQ(call("redrive", dead, {"--id", "ID:a"}).out, "sent back 1 of 4 letters seen\n");
  const Message back = queue.takeAll(1).at(0);
  EXPECT_EQ(back.body(), "a reject");
  EXPECT_EQ(fieldOf(back, "JMSType"), "t");
  EXPECT_EQ(back.properties(),
            (Entries{{Bytes::literal("n"), Value::integer(7, Value::Kind::kInt)}}));

  const std::string row = linesOf(call("dead-letters", dead, {"--reason", "reject c"}).out).at(1);
  EXPECT_EQ(call("redrive", dead, {"--id", row.substr(0, row.find(' '))}).status, 0);
  EXPECT_THAT(queue.takeNames(1), ElementsAre("c"));

  EXPECT_EQ(call("redrive", dead, {"--id", "unknown"}).status, 1);
  EXPECT_EQ(call("redrive", dead).status, 2);
  EXPECT_THAT(call("redrive", dead, {"--bolt", "other"}).out, HasSubstr("sent back 0 of 2"));
  EXPECT_THAT(call("dead-letters", dead, {"--json"}).out, HasSubstr(R"("body":"d reject")"));
  EXPECT_EQ(call("redrive", dead, {"--all"}).status, 0);
  EXPECT_THAT(queue.takeNames(2), ElementsAre("b", "d"));
  EXPECT_THAT(dead.takeNames(), IsEmpty());
}

// More often than a quorum queue (20) or Artemis (10) lets a message be given back.
TEST_P(DeadLetters, LookingOftenLosesNone) {
  const Queue made = fresh();
  made.send({"a reject", "b reject"});
  deadLetter(made, 2);
  const Queue ordinary = fresh();
  ordinary.send({"a", "b"});
  for (const Queue& dead : {made.deadLetters(), ordinary}) {
    for (int look = 0; look < 12; ++look) {
      ASSERT_EQ(linesOf(call("dead-letters", dead).out).size(), 3) << look;
      ASSERT_EQ(call("redrive", dead, {"--reason", "no such reason"}).status, 0);
    }
    EXPECT_THAT(dead.takeNames(2), ElementsAre("a", "b"));
  }
}

TEST_P(DeadLetters, RedriveEndsThoughTheTopologyTurnsThemDownAgain) {
  constexpr size_t kCount = 1200;
  const Queue queue = fresh();
  queue.send(numbered(kCount, " reject"));
  Flow flow({queue.keys()});
  flow.awaitConnected();
  awaitLetters(queue.deadLetters(), kCount);
  EXPECT_THAT(call("redrive", queue.deadLetters(), {"--all"}).out, HasSubstr("sent back 1200 of"));
  EXPECT_EQ(queue.deadLetters().takeNames(kCount), numbered(kCount));
}

TEST_P(DeadLetters, UndecodableMessageIsKeptWholeAndTheFlowGoesOn) {
  const std::string notUtf8 = "\x00\x53\x77\xa1\x02\xff\xfe"s;
  const Queue queue = fresh();
  queue.sendRaw({notUtf8});
  queue.send({"good"});
  Flow flow({queue.keys()});
  flow.awaitAccepted(1);
  awaitLetters(queue.deadLetters(), 1);
  const std::string log = flow.stop();
  EXPECT_EQ(linesWith(log, "dead-lettering what is not a valid AMQP message"), 1);
  EXPECT_EQ(linesWith(log, "asking again"), GetParam() == Broker::kArtemis ? 1 : 0);
  EXPECT_THAT(call("dead-letters", queue.deadLetters()).out, HasSubstr("not UTF-8"));
  EXPECT_EQ(call("redrive", queue.deadLetters(), {"--all"}).status, 0);
  EXPECT_THAT(queue.takeRaw(1), ElementsAre(EndsWith(notUtf8)));
}

INSTANTIATE_TEST_SUITE_P(Each, DeadLetters, everyBroker(), brokerName);

using RealDeadLetters = OnBroker;

TEST_P(RealDeadLetters, RedriveToAMissingQueueKeepsTheLetters) {
  const Queue dead = fresh();
  dead.send({"a", "b"});
  const Finished noOrigin = call("redrive", dead, {"--all"});
  EXPECT_EQ(noOrigin.status, 1);
  EXPECT_THAT(noOrigin.err, HasSubstr("give --to QUEUE"));
  const Finished missing = call("redrive", dead, {"--all", "--to", "missing.queue"});
  EXPECT_EQ(missing.status, 1);
  EXPECT_THAT(missing.err, HasSubstr("\"missing.queue\" does not exist"));
  EXPECT_THAT(dead.takeNames(2), ElementsAre("a", "b"));
}

TEST_P(RealDeadLetters, FullDeadLetterQueueKeepsTheSourcesAndLetsOthersPass) {
  const Queue queue = fresh();
  const Queue dead(url(), "small.dead");
  queue.send(numbered(20, " reject " + std::string(1000, 'x')));
  Flow flow({queue.keys() + ", deadLetter: small.dead"});
  flow.awaitLog("\"small.dead\" is full");
  queue.send({"good"});
  flow.awaitAccepted(1);
  EXPECT_EQ(dead.takeNames(20), numbered(20));
  EXPECT_EQ(linesWith(flow.stop(), "is full"), 1);
  EXPECT_THAT(queue.takeNames(), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Each, RealDeadLetters, bothRealBrokers(), brokerName);

using Poison = OnBroker;

Queue queueWithPoison(const std::string& url) {
  Queue queue(url);
  Texts bodies = numbered(40);
  bodies.insert(bodies.begin() + 20, "poison crash");
  queue.send(bodies);
  return queue;
}

void expectOnlyThePoisonIsDeadLettered(Flow& flow, const Queue& in, const Queue& out,
                                       const char* reason) {
  std::set<std::string> arrived;
  eventually([&] {
    for (const std::string& name : out.takeNames()) arrived.insert(name);
    return arrived.size() >= 40;
  });
  EXPECT_THAT(arrived, testing::ElementsAreArray(numbered(40)));
  flow.stop();
  const std::vector<Message> letters = in.deadLetters().takeAll(1);
  ASSERT_THAT(namesOf(letters), ElementsAre("poison"));
  EXPECT_THAT(fieldOf(letters[0], "millrace_reason"), HasSubstr(reason));
}

TEST_P(Poison, KillingTheSpoutsWorkerIsFoundByTheDeliveryCount) {
  const Queue in = queueWithPoison(url());
  const Queue out = fresh();
  std::optional<Flow> flow;
  // Starting it again each time is what a scheduler does.
  const auto isCaught = [&] {
    if (!flow || !flow->process().running()) flow.emplace(FlowPlan{in.keys(), out.keys()});
    return hasLetters(in.deadLetters(), 1);
  };
  ASSERT_TRUE(eventually(isCaught, std::chrono::seconds(120)));
  expectOnlyThePoisonIsDeadLettered(*flow, in, out, "may be killing the worker");
  EXPECT_THAT(in.takeNames(), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Each, Poison,
                         testing::Values(Broker::kTrial, Broker::kRabbitQuorum, Broker::kArtemis),
                         brokerName);

// With three workers, each component has its own.
// Each task that gives a suspect back uses up one of the 20 returns that the queue allows.
TEST(QuorumQueue, KeepsASuspectThatManyTasksWouldGiveBack) {
  MILLRACE_NEEDS(Broker::kRabbitQuorum)
  const Queue in(urlOf(Broker::kRabbitQuorum));
  in.send({"suspect"});
  Flow holder({.spout = in.keys(),
               .sink = "url: 'amqp://127.0.0.1:1', queue: q",
               .config = "topology.max.spout.pending: 1"});
  holder.awaitTries("suspect");
  Flow flow({in.keys() + ", parallelism: 25, maxDeliveries: 2"});
  ASSERT_TRUE(eventually([&] { return linesWith(flow.process().err(), "[up") >= 25; }));
  // A task takes more than one message at a time once it has had a first.
  in.send(numbered(200));
  ASSERT_TRUE(eventually([&] { return flow.tries().size() >= 200; }));
  holder.process().signal(SIGKILL);
  flow.awaitTries("suspect");
}

TEST(PoisonInAnotherWorker, IsFoundWithNoDeliveryCount) {
  MILLRACE_NEEDS(Broker::kRabbitClassic)
  const Queue in = queueWithPoison(urlOf(Broker::kRabbitClassic));
  const Queue out(in.url());
  Flow flow({in.keys() + ", attempts: 2", out.keys(), "topology.workers: 3"});
  awaitLetters(in.deadLetters(), 1);
  expectOnlyThePoisonIsDeadLettered(flow, in, out, "worker");
  EXPECT_THAT(in.takeNames(), IsEmpty());
}

}  // namespace
}  // namespace millrace::test
