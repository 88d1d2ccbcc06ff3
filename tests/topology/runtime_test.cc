#include <gmock/gmock.h>

#include "tests/support/simulated_cluster.h"
#include "tests/topology/closures.h"
#include "topology/runtime/route.h"

namespace millrace::test {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

std::string bodyOf(const Tuple& tuple) {
  return tuple.message().body().str();
}

void passOn(const Tuple& input, Collector& out) {
  out.forward(kFirstStream, input.message(), input);
  out.ack(input);
}

class Runtime : public testing::Test {
 protected:
  Runtime() { builder.setSpout<ScriptSpout>("in", &script); }
  void TearDown() override { held.clear(); }

  TopologyBuilder::Declarer& bolt(const std::string& id, ClosureBolt::Work work) {
    return builder.setBolt<ClosureBolt>(id, std::move(work));
  }
  // Notes which task saw each body.
  TopologyBuilder::Declarer& witness(const std::string& id) {
    return bolt(id, [this](const Tuple& input, Collector& out) {
      seenBy[out.taskIndex()].push_back(bodyOf(input));
      out.ack(input);
    });
  }
  TopologyBuilder::Declarer& holder(const std::string& id) {
    return bolt(id,
                [this](const Tuple& input, Collector& out) { held.push_back(out.hold(input)); });
  }

  SimulatedCluster& start(uint32_t workers = 1, const std::function<void(Topology&)>& amend = {}) {
    Result<Topology> topology = builder.build();
    if (!topology) throw std::logic_error(topology.error().message);
    if (amend) amend(*topology);
    cluster.emplace(*std::move(topology), Size{.workers = workers});
    return *cluster;
  }
  bool answers(size_t count) {
    return cluster->runUntil([&] { return script.answered() >= count; });
  }
  void runAll(int count, uint32_t workers = 1) {
    script.add(count);
    start(workers);
    ASSERT_TRUE(answers(count));
  }
  const Failure& causeFor(const std::string& body) { return script.failed.at(body).failures.at(0); }

  Script script;
  TopologyBuilder builder{"test"};
  std::optional<SimulatedCluster> cluster;
  std::map<uint32_t, std::vector<std::string>> seenBy;
  std::deque<HeldTuple> held;
};

class OnWorkers : public Runtime, public testing::WithParamInterface<uint32_t> {};
INSTANTIATE_TEST_SUITE_P(OneAndThree, OnWorkers, testing::Values(1U, 3U));

TEST_P(OnWorkers, AcksASourceOnlyWhenItsWholeTreeIsDone) {
  bolt("twice", [](const Tuple& input, Collector& out) {
    out.emit(kFirstStream, input.message(), input);
    passOn(input, out);
  }).shuffleGrouping("in");
  holder("last").shuffleGrouping("twice");
  script.add(1);
  ASSERT_TRUE(start(GetParam()).runUntil([&] { return held.size() == 2; }));
  EXPECT_NE(held[0]->lineage().id, held[1]->lineage().id);
  EXPECT_TRUE(held[0]->lineage().derived);
  EXPECT_FALSE(held[1]->lineage().derived);
  held[1].ack();
  cluster->runFor(seconds(5));
  EXPECT_EQ(script.answered(), 0);
  held[0].ack();
  ASSERT_TRUE(answers(1));
  EXPECT_THAT(script.acked, ElementsAre("0"));
}

TEST_P(OnWorkers, AFailureCarriesItsBoltRuleItemAndReason) {
  bolt("split", [](const Tuple& input, Collector& out) {
    for (uint32_t item = 0; item < 3; ++item)
      out.emitItem(kFirstStream, input.message(), input, item, item == 2);
    out.ack(input);
  }).shuffleGrouping("in");
  bolt("picky", [](const Tuple& input, Collector& out) {
    out.settle(input,
               input.lineage().ordinal == 1 ? Status::reject("too late", "dates") : Status::ok());
  }).shuffleGrouping("split");
  runAll(1, GetParam());
  EXPECT_THAT(causeFor("0"), testing::FieldsAre(Outcome::kRejected, "too late", "dates", "picky",
                                                HasSubstr("worker"), 1, false));
}

TEST_F(Runtime, ABoltsMistakeFailsTheTupleAndNotTheWorker) {
  bolt("careless", [](const Tuple& input, Collector& out) {
    if (bodyOf(input) == "0") throw std::runtime_error("out of range");
    if (bodyOf(input) == "2") out.hold(input);
    if (bodyOf(input) == "3") passOn(input, out);
    if (bodyOf(input) < "4") return;
    out.ack(input);
    if (bodyOf(input) == "4") throw std::runtime_error("after the ack");
  }).shuffleGrouping("in");
  runAll(6);
  EXPECT_EQ(causeFor("0").reason, "out of range");
  EXPECT_THAT(causeFor("1").reason, HasSubstr("neither answered"));
  EXPECT_THAT(causeFor("2").reason, HasSubstr("dropped"));
  EXPECT_EQ(causeFor("3").reason, "it is finished, and nothing consumes the stream \"default\"");
  EXPECT_EQ(causeFor("3").outcome, Outcome::kRejected);
  EXPECT_EQ(causeFor("4").reason, "after the ack");
  EXPECT_THAT(script.acked, ElementsAre("5"));
}

TEST_F(Runtime, ADiscardedStreamFinishesAndIsCounted) {
  bolt("pass", passOn).shuffleGrouping("in");
  builder.discard("pass");
  runAll(3);
  EXPECT_THAT(script.acked, SizeIs(3));
  EXPECT_EQ(cluster->total("pass").discarded(), 3);
}

TEST_P(OnWorkers, CountsFailsAndTimeoutsApartAndIgnoresALateAck) {
  bolt("lazy", [this](const Tuple& input, Collector& out) {
    if (bodyOf(input) >= "8") return held.push_back(out.hold(input));
    out.settle(input, bodyOf(input) == "0" ? Status::fail("no") : Status::ok());
  }).shuffleGrouping("in");
  runAll(10, GetParam());
  EXPECT_TRUE(causeFor("9").timedOut);
  EXPECT_EQ(causeFor("9").component, "lazy");
  const proto::Report report = cluster->report();
  std::vector<std::tuple<std::string, std::string, uint64_t>> causes;
  for (const proto::FailureGroup& group : report.failures()) {
    causes.emplace_back(group.component(), group.reason(), group.count());
  }
  EXPECT_THAT(causes,
              testing::UnorderedElementsAre(testing::FieldsAre("lazy", "no", 1),
                                            testing::FieldsAre("lazy", HasSubstr("timed out"), 2)));
  held.front().ack();
  cluster->runFor(seconds(1));
  const proto::TaskReport spout = cluster->total("in");
  EXPECT_EQ(std::tuple(spout.acked(), spout.failed(), spout.timed_out()), std::tuple(7, 1, 2));
  EXPECT_EQ(cluster->total("lazy").late(), 1);
}

TEST_P(OnWorkers, ATupleThatWaitsItsTurnDoesNotTimeOut) {
  builder.config().messageTimeout = seconds(2);
  holder("slow").shuffleGrouping("in");
  script.add(200);
  start(GetParam()).runFor(seconds(1));
  for (; !held.empty(); held.pop_front()) {
    cluster->runFor(milliseconds(100));
    held.front().ack();
  }
  ASSERT_TRUE(answers(200));
  EXPECT_THAT(script.failed, IsEmpty());
}

TEST_P(OnWorkers, ASlowBoltWithTenPendingFinishesABacklogWithNoReplay) {
  builder.config().messageTimeout = seconds(2);
  builder.config().maxPending = 10;
  holder("slow").shuffleGrouping("in");
  script.add(200);
  start(GetParam()).runFor(seconds(1));
  for (; !held.empty(); held.pop_front()) {
    cluster->runFor(milliseconds(100));
    ASSERT_LE(held.size(), 10);
    held.front().ack();
  }
  ASSERT_TRUE(answers(200));
  EXPECT_THAT(script.acked, SizeIs(200));
}

TEST_P(OnWorkers, ABoltKeepsATupleAliveForAsLongAsItExtendsIt) {
  builder.config().messageTimeout = seconds(2);
  holder("patient").shuffleGrouping("in");
  script.add(1);
  start(GetParam());
  for (int second = 0; second < 20; ++second) {
    cluster->runFor(seconds(1));
    held.at(0).extend();
  }
  EXPECT_EQ(script.answered(), 0);
  cluster->runFor(seconds(5));
  EXPECT_TRUE(causeFor("0").timedOut);
}

TEST_P(OnWorkers, AStalledSinkHoldsTheSourceBackWithoutTimeouts) {
  builder.config().maxPending = 1'000'000;
  Collector* sink = nullptr;
  bolt("pass", passOn).shuffleGrouping("in");
  bolt("sink", [&](const Tuple& input, Collector& out) {
    if (sink != nullptr) return out.ack(input);
    held.push_back(out.hold(input));
    (sink = &out)->holdBack("the broker is full");
  }).shuffleGrouping("pass");
  script.add(20'000);
  start(GetParam()).runFor(seconds(100));
  EXPECT_GT(script.waiting.size(), 9'000);
  sink->proceed();
  held.front().ack();
  ASSERT_TRUE(answers(20'000));
  EXPECT_THAT(script.failed, IsEmpty());
}

TEST_F(Runtime, KeepsNoMoreInFlightThanMaxPending) {
  builder.config().maxPending = 5;
  holder("stuck").shuffleGrouping("in");
  script.add(100);
  start().runFor(seconds(10));
  EXPECT_THAT(held, SizeIs(5));
}

TEST_P(OnWorkers, ASubTreeEndsBeforeItsOwnerGoesOn) {
  std::optional<Outcome> told;
  bolt("owner", [&](const Tuple& input, Collector& out) {
    HeldTuple part = out.openSubTree(input, [&](HeldTuple original, Outcome outcome) {
      told = outcome;
      original.ack();
    });
    out.emit(kFirstStream, input.message(), *part);
    part.ack();
  }).shuffleGrouping("in");
  holder("last").shuffleGrouping("owner");
  script.add(1);
  start(GetParam()).runFor(seconds(5));
  EXPECT_FALSE(told);
  held.at(0).settle(Status::fail("refused"));
  ASSERT_TRUE(answers(1));
  EXPECT_EQ(told, Outcome::kFailed);
  EXPECT_EQ(causeFor("0").reason, "refused");
}

TEST_P(OnWorkers, AFailedJoinMakesEachOfItsSourcesASuspect) {
  std::vector<HeldTuple> members;
  bolt("join", [&](const Tuple& input, Collector& out) {
    members.push_back(out.hold(input));
    if (members.size() < 2) return;
    out.emitJoined(kFirstStream, input.message(), members);
    for (HeldTuple& member : std::exchange(members, {})) member.ack();
  }).shuffleGrouping("in");
  bolt("last", [](const Tuple& input, Collector& out) {
    out.settle(input, bodyOf(input) == "1" ? Status::ok() : Status::fail("refused"));
  }).shuffleGrouping("join");
  runAll(4, GetParam());
  EXPECT_THAT(script.acked, testing::UnorderedElementsAre("0", "1"));
  EXPECT_EQ(script.failed.at("2").outcome, Outcome::kSuspect);
  EXPECT_EQ(script.failed.at("3").outcome, Outcome::kSuspect);
}

TEST_P(OnWorkers, FieldsKeepsEachKeyOnOneTask) {
  witness("out").parallelism(4).fieldsGrouping("in", {"key"});
  runAll(200, GetParam());
  std::set<std::pair<char, uint32_t>> homes;
  for (const auto& [task, bodies] : seenBy) {
    for (const std::string& body : bodies) homes.emplace(body.back(), task);
  }
  EXPECT_THAT(homes, SizeIs(10));
  EXPECT_GT(seenBy.size(), 2);
}

TEST_F(Runtime, EachGroupingSharesTuplesAsStormsDoes) {
  using enum GroupingType;
  const std::tuple<Grouping, bool, std::vector<size_t>> cases[] = {
      {{kAll}, false, {120, 120, 120, 120}},     {{kGlobal}, false, {120, 0, 0, 0}},
      {{kShuffle}, true, {30, 30, 30, 30}},      {{kShuffle}, false, {60, 0, 60, 0}},
      {{kLocalOrShuffle}, true, {60, 0, 60, 0}}, {{kNone}, false, {60, 0, 60, 0}}};
  for (const auto& [grouping, even, expected] : cases) {
    script = {};
    seenBy.clear();
    builder = TopologyBuilder("test");
    builder.config().evenShuffle = even;
    builder.setSpout<ScriptSpout>("in", &script);
    witness("out").parallelism(4).grouping("in", {}, grouping);
    runAll(120, 2);
    EXPECT_EQ((std::vector{seenBy[0].size(), seenBy[1].size(), seenBy[2].size(), seenBy[3].size()}),
              expected)
        << ValueType<GroupingType>::show(grouping.type);
  }
}

TEST_F(Runtime, PartialKeySplitsAHotKeyOverTwoTasks) {
  witness("out").parallelism(5).grouping("in", {}, {GroupingType::kPartialKey, {"absent"}});
  runAll(100);
  EXPECT_THAT(seenBy, ElementsAre(testing::Pair(testing::_, SizeIs(50)),
                                  testing::Pair(testing::_, SizeIs(50))));
}

TEST_P(OnWorkers, DirectGoesToTheTaskThatIsNamed) {
  bolt("choose", [](const Tuple& input, Collector& out) {
    out.emitDirect(kFirstStream, std::stoi(bodyOf(input)), input.message(), input);
    out.ack(input);
  }).shuffleGrouping("in");
  witness("out").parallelism(3).grouping("choose", {}, {GroupingType::kDirect});
  runAll(4, GetParam());
  EXPECT_EQ(seenBy, (decltype(seenBy){{0, {"0"}}, {1, {"1"}}, {2, {"2"}}}));
  EXPECT_THAT(causeFor("3").reason, HasSubstr("no task 3"));
}

TEST_F(Runtime, AShuffleSpillsToOtherWorkersUnderLoad) {
  witness("out").parallelism(2).shuffleGrouping("in");
  script.gap = milliseconds(1);
  script.add(400);
  start(2);
  ASSERT_TRUE(answers(200));
  EXPECT_THAT(seenBy[1], IsEmpty());
  cluster->setStrained(true);
  ASSERT_TRUE(answers(400));
  EXPECT_THAT(seenBy[1], testing::Not(IsEmpty()));
}

TEST_F(Runtime, AnElasticBoltGrowsUnderLoadAndShrinksAfterIt) {
  bolt("slow",
       [this](const Tuple& input, Collector& out) {
         out.limitHeld(1);
         held.push_back(out.hold(input));
       })
      .parallelism(4)
      .shuffleGrouping("in");
  script.gap = milliseconds(100);
  script.add(20);
  start(1, [](Topology& topology) { topology.components[1].leastTasks = 1; });
  EXPECT_EQ(cluster->total("slow").open_tasks(), 1);
  cluster->runFor(seconds(3));
  EXPECT_EQ(cluster->total("slow").open_tasks(), 4);
  for (; !held.empty(); cluster->runFor(milliseconds(200))) {
    for (HeldTuple& tuple : std::exchange(held, {})) tuple.ack();
    cluster->runFor(seconds(1));
  }
  cluster->runFor(seconds(30));
  EXPECT_EQ(script.acked.size(), 20);
  EXPECT_EQ(cluster->total("slow").open_tasks(), 1);
}

TEST_F(Runtime, ADeadWorkersTreesFailAtOnceAndTrafficGoesRoundIt) {
  witness("out").parallelism(2).fieldsGrouping("in", {"key"});
  script.gap = milliseconds(10);
  script.add(1000);
  start(2);
  ASSERT_TRUE(answers(100));
  cluster->network().longestDelay = milliseconds(100);
  cluster->runFor(milliseconds(500));
  cluster->kill(1);
  EXPECT_TRUE(cluster->runUntil([&] { return !script.failed.empty(); }, milliseconds(300)));
  EXPECT_EQ(script.failed.begin()->second.outcome, Outcome::kLost);
  ASSERT_TRUE(answers(1000));
  EXPECT_GT(script.acked.size(), 950);
}

TEST_F(Runtime, AVerdictForASpoutsEarlierProcessSettlesNothing) {
  holder("far").shuffleGrouping("in");
  script.waiting = {"old"};
  ASSERT_TRUE(start(2).runUntil([&] { return held.size() == 1; }));
  cluster->kill(0);
  script.waiting = {"new"};
  cluster->start(0);
  ASSERT_TRUE(cluster->runUntil([&] { return held.size() == 2; }));
  // Both have the first id and the first ticket of their process.
  held[0].settle(Status::fail("meant for the old one"));
  cluster->runFor(seconds(1));
  EXPECT_EQ(script.answered(), 0);
  held[1].ack();
  ASSERT_TRUE(answers(1));
  EXPECT_THAT(script.acked, ElementsAre("new"));
}

TEST_F(Runtime, ALostFrameReplaysAtNoCostToItsMessages) {
  witness("out").shuffleGrouping("in");
  script.gap = milliseconds(10);
  script.add(50);
  start(2);
  ASSERT_TRUE(answers(10));
  cluster->network().dropNext(1);
  ASSERT_TRUE(answers(50));
  ASSERT_THAT(script.failed, testing::Not(IsEmpty()));
  for (const auto& [body, verdict] : script.failed) EXPECT_EQ(verdict.outcome, Outcome::kReplay);
}

TEST(Rescale, KeepsEachKeysOrderAndReplaysNothing) {
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    Script script{.gap = milliseconds(1)};
    script.add(1500);
    std::map<char, std::vector<int>> arrivals;
    TopologyBuilder builder("test");
    builder.setSpout<ScriptSpout>("in", &script);
    builder.setBolt<ClosureBolt>("first", passOn).fieldsGrouping("in", {"key"});
    builder
        .setBolt<ClosureBolt>("second",
                              [&](const Tuple& input, Collector& out) {
                                arrivals[bodyOf(input).back()].push_back(std::stoi(bodyOf(input)));
                                out.ack(input);
                              })
        .fieldsGrouping("first", {"key"});
    SimulatedCluster cluster(*builder.build(), {.threads = 1 + static_cast<uint32_t>(seed % 2)},
                             seed);
    cluster.network().longestDelay = milliseconds(20);
    for (const auto& [workers, tasks] : {std::pair(3U, 8U), {2U, 2U}, {4U, 5U}, {1U, 3U}}) {
      cluster.runFor(milliseconds(100));
      cluster.rescale(workers, {{"first", tasks}, {"second", 9 - tasks}}, milliseconds(50));
      ASSERT_TRUE(cluster.runUntil([&] { return cluster.isSettled(); }, seconds(1)))
          << "seed " << seed;
    }
    ASSERT_TRUE(cluster.runUntil([&] { return script.answered() == 1500; }));
    EXPECT_THAT(script.failed, IsEmpty()) << "seed " << seed;
    for (const auto& [key, numbers] : arrivals) {
      EXPECT_TRUE(std::ranges::is_sorted(numbers) && numbers.size() == 150) << "seed " << seed;
    }
  }
}

TEST(Rescale, AddingATaskMovesKeysOnlyToItAndKeepsThemEven) {
  constexpr int kKeys = 20'000;
  for (uint32_t tasks = 1; tasks < 12; ++tasks) {
    int moved = 0;
    for (int key = 0; key < kKeys; ++key) {
      const uint64_t hash = hashText(std::to_string(key));
      if (bucketOf(hash, tasks + 1) == bucketOf(hash, tasks)) continue;
      ASSERT_EQ(bucketOf(hash, tasks + 1), tasks);
      ++moved;
    }
    EXPECT_NEAR(moved, kKeys / (tasks + 1.0), kKeys / 100.0);
  }
}

}  // namespace
}  // namespace millrace::test
