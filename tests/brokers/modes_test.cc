// What each acknowledge mode leaves with each broker.
#include <fmt/core.h>

#include <list>

#include "tests/brokers/support/flow.h"

namespace millrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Mode {
  std::string name;
  bool ordered = false;
  bool atMostOnce = false;
};

std::vector<Mode> modesOf(Broker broker) {
  std::vector<Mode> modes{{"individual"},
                          {"CLIENT_ACKNOWLEDGE", true},
                          {"DUPS_OK_ACKNOWLEDGE", true},
                          {"AUTO_ACKNOWLEDGE", false, true}};
  if (broker == Broker::kArtemis) modes.push_back({"SESSION_TRANSACTED", true});
  return modes;
}

// One mode at work on a queue of its own.
struct Case {
  Case(Broker broker, Mode given, const Texts& bodies, const FlowPlan& plan)
      : mode(std::move(given)), queue(urlOf(broker)) {
    queue.send(bodies);
    flow.emplace(
        FlowPlan{.spout = fmt::format("{}, acknowledge: {}{}", queue.keys(), mode.name, plan.spout),
                 .config = plan.config});
  }

  Mode mode;
  Queue queue;
  std::optional<Flow> flow;
};

// All the modes run side by side, so that they share each wait.
std::list<Case> startAll(Broker broker, const Texts& bodies, const FlowPlan& plan = {}) {
  std::list<Case> cases;
  for (const Mode& mode : modesOf(broker)) cases.emplace_back(broker, mode, bodies, plan);
  return cases;
}

void expectEnd(Case& one, size_t accepted, const Texts& tries, const Texts& dead) {
  SCOPED_TRACE(one.mode.name);
  one.flow->awaitAccepted(accepted);
  EXPECT_EQ(one.queue.deadLetters().takeNames(dead.size()), dead);
  one.flow->stop();
  EXPECT_EQ(one.flow->tries(), tries);
  EXPECT_THAT(one.queue.takeNames(), IsEmpty());
}

// Once the probe has come round, the broker has seen all that the spout told it before.
void awaitBrokerHasHeard(Case& one, const std::string& probe) {
  one.queue.send({probe + " hold"});
  one.flow->awaitTries(probe);
}

// For `a`, `b hold` and `c`.
void awaitOnlyTheHeldRemains(Case& one) {
  one.flow->awaitTries("c");
  one.flow->awaitAccepted(one.mode.ordered ? 1 : 2);
  awaitBrokerHasHeard(one, "probe");
}

void killAndExpectTheUnfinished(Case& one, size_t probes) {
  SCOPED_TRACE(one.mode.name);
  one.flow.reset();
  const Texts expected = one.mode.atMostOnce ? Texts{}
                         : one.mode.ordered  ? Texts{"b", "c"}
                                             : Texts{"b"};
  Texts held = one.queue.takeNames(one.mode.atMostOnce ? 0 : expected.size() + probes);
  std::erase_if(held, [](const std::string& name) { return name.starts_with("probe"); });
  EXPECT_EQ(held, expected);
}

using Modes = OnBroker;

TEST_P(Modes, AckEmptiesTheQueue) {
  for (Case& one : startAll(GetParam(), {"a", "b", "c"})) expectEnd(one, 3, {"a", "b", "c"}, {});
}

// The first fails after the later ones have finished.
TEST_P(Modes, FailReplaysWhatTheModeSays) {
  for (Case& one : startAll(GetParam(), {"a hold ack", "b", "c fail-held"})) {
    if (one.mode.atMostOnce) {
      one.flow->awaitLog("AUTO_ACKNOWLEDGE has no retry: failed while held");
      expectEnd(one, 2, {"a", "b", "c"}, {"a"});
    } else {
      const Texts all{"a", "b", "c", "a", "b", "c"};
      expectEnd(one, 3, one.mode.ordered ? all : Texts{"a", "b", "c", "a"}, {});
    }
  }
}

TEST_P(Modes, OnlyTheOneThatKeepsFailingIsDeadLettered) {
  for (Case& one : startAll(GetParam(), {"ok1", "bad fail", "ok2"}, {.spout = ", attempts: 3"})) {
    SCOPED_TRACE(one.mode.name);
    one.flow->awaitAccepted(2);
    const int attempts = one.mode.atMostOnce ? 1 : 3;
    const std::vector<Message> letters = one.queue.deadLetters().takeAll(1);
    one.flow->stop();
    EXPECT_EQ(std::ranges::count(one.flow->tries(), "bad"), attempts);
    ASSERT_THAT(namesOf(letters), ElementsAre("bad"));
    EXPECT_EQ(fieldOf(letters[0], "millrace_reason"), "told to fail bad");
    EXPECT_EQ(fieldOf(letters[0], "millrace_bolt"), "work");
    EXPECT_EQ(fieldOf(letters[0], "millrace_attempts"), std::to_string(attempts));
    EXPECT_THAT(one.queue.takeNames(), IsEmpty());
  }
}

TEST_P(Modes, TimeoutIsAFail) {
  const FlowPlan plan{.config = "topology.message.timeout.secs: 2"};
  for (Case& one : startAll(GetParam(), {"a hold ack", "b"}, plan)) {
    if (one.mode.atMostOnce) {
      expectEnd(one, 1, {"a", "b"}, {"a"});
    } else {
      expectEnd(one, 2, one.mode.ordered ? Texts{"a", "b", "a", "b"} : Texts{"a", "b", "a"}, {});
    }
  }
}

const FlowPlan kPatientPlan{.spout = ", batchSize: 1, maxReconnectDelay: 300ms",
                            .config = "topology.message.timeout.secs: 600"};

TEST_P(Modes, KilledWorkerLeavesTheUnfinished) {
  for (Case& one : startAll(GetParam(), {"a", "b hold", "c"}, kPatientPlan)) {
    awaitOnlyTheHeldRemains(one);
    killAndExpectTheUnfinished(one, 1);
  }
}

INSTANTIATE_TEST_SUITE_P(Each, Modes, everyBroker(), brokerName);

// A restart is slow, so one serves every mode and kind of queue, and a flow with a sink.
using Restart = OnBroker;

TEST_P(Restart, LeavesTheUnfinishedAndTheFlowGoesOn) {
  std::list<Case> cases = startAll(GetParam(), {"a", "b hold", "c"}, kPatientPlan);
  if (GetParam() == Broker::kRabbitClassic) {
    cases.splice(cases.end(), startAll(Broker::kRabbitQuorum, {"a", "b hold", "c"}, kPatientPlan));
  }
  for (Case& one : cases) awaitOnlyTheHeldRemains(one);
  const Queue in = fresh();
  const Queue out = fresh();
  const Texts bodies = numbered(100);
  in.send({bodies.begin(), bodies.begin() + 50});
  Flow relay({.spout = in.keys() + ", maxReconnectDelay: 300ms", .sink = out.keys()});
  relay.awaitAccepted(50);

  serverOf(GetParam()).stop();
  relay.awaitLog(fmt::format("broker 127.0.0.1:{}: ", serverOf(GetParam()).port()));
  serverOf(GetParam()).start();

  in.send({bodies.begin() + 50, bodies.end()});
  relay.awaitTries(bodies.back());
  Texts arrived = out.takeNames(100);
  EXPECT_THAT(relay.stop(), HasSubstr("working again"));
  std::ranges::copy(out.takeNames(), std::back_inserter(arrived));
  EXPECT_EQ(std::set(arrived.begin(), arrived.end()), std::set(bodies.begin(), bodies.end()));
  EXPECT_THAT(in.takeNames(), IsEmpty());
  for (Case& one : cases) {
    if (!one.mode.atMostOnce) one.flow->awaitTries("b", 2);
    awaitBrokerHasHeard(one, "probe2");
    killAndExpectTheUnfinished(one, 2);
  }
}

INSTANTIATE_TEST_SUITE_P(Each, Restart, bothRealBrokers(), brokerName);

TEST(Transacted, AnUnfinishedBatchIsNotCommitted) {
  MILLRACE_NEEDS(Broker::kArtemis)
  const Queue queue(urlOf(Broker::kArtemis));
  queue.send({"a hold", "b", "c ack-held", "d hold", "e", "f"});
  std::optional<Flow> flow(FlowPlan{
      .spout = queue.keys() + ", acknowledge: SESSION_TRANSACTED, batchSize: 3", .traced = true});
  flow->awaitAccepted(3);
  flow->awaitTries("f");
  EXPECT_EQ(linesWith(flow->process().err(), "transactional-state"), 3) << flow->process().err();
  flow.reset();
  EXPECT_THAT(queue.takeNames(3), ElementsAre("d", "e", "f"));
}

using NoTransactions = OnBroker;

TEST_P(NoTransactions, AreRefusedAtStartByName) {
  const Queue queue = fresh();
  queue.send({"a"});
  const Finished run = Flow::runToEnd({queue.keys() + ", acknowledge: SESSION_TRANSACTED"});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("no transactions, which SESSION_TRANSACTED needs"));
  EXPECT_THAT(queue.takeNames(1), ElementsAre("a"));
}

INSTANTIATE_TEST_SUITE_P(Each, NoTransactions,
                         testing::Values(Broker::kTrial, Broker::kRabbitClassic), brokerName);

}  // namespace
}  // namespace millrace::test
