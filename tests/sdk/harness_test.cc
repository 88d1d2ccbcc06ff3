#include <gmock/gmock.h>
#include <millrace/bolt.h>
#include <millrace/harness.h>

#include "tests/support/process.h"

namespace millrace::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Holds each tuple, and passes it on at the next tick.
struct OnTick final : TickingBolt {
  void prepare(const Given& /*given*/, Declaration& declaration) override {
    declaration.stream({});
  }
  void tick(Collector& collector) override {
    for (HeldTuple& tuple : std::exchange(held, {})) {
      collector.forward(kFirstStream, tuple->message(), *tuple);
      tuple.ack();
    }
  }
  void execute(const Tuple& input, Collector& collector) override {
    held.push_back(collector.hold(input));
  }

  std::vector<HeldTuple> held;
};

TEST(Harness, FiresATimerWhenTheClockReachesIt) {
  Harness bolt = Harness::ofBolt<OnTick>("{topology.tick.tuple.freq.secs: 10}");
  bolt.feed("a");
  bolt.feed("b");
  bolt.advance(10s - 1ms);
  EXPECT_THAT(bolt.bodies(), IsEmpty());
  EXPECT_EQ(bolt.pending(), 2);
  bolt.advance(1ms);
  EXPECT_THAT(bolt.bodies(), ElementsAre("a", "b"));
  EXPECT_EQ(bolt.pending(), 0);
}

TEST(Harness, TimesATupleOutInAWholeTopology) {
  TopologyBuilder builder("slow");
  builder.config().messageTimeout = 5s;
  builder.setSpout("in", "jms", "{url: 'amqp://127.0.0.1:1', queue: q}");
  builder.setBolt<OnTick>("wait").config("{tick: 60s}").shuffleGrouping("in");
  builder.setBolt("out", "file", "{path: stdout}").shuffleGrouping("wait");
  Harness flow(builder);
  flow.feed("early");
  flow.advance(58s);
  flow.feed("late");
  flow.advance(2s);
  EXPECT_THAT(flow.bodies("out"), ElementsAre("late"));
  ASSERT_EQ(flow.failures().size(), 1);
  EXPECT_EQ(flow.failures()[0].outcome, Outcome::kFailed);
  EXPECT_EQ(flow.failures()[0].letter.body().view(), "early");
}

TEST(Harness, RunsAFileOnItsOwnSpout) {
  Harness flow =
      Harness::ofFile(projectFile("examples/split_aggregate/topology.yaml"), {.keepsSpouts = true});
  EXPECT_THAT(flow.bodies("out"), ElementsAre(HasSubstr("teapot"), HasSubstr("lamp")));
}

TEST(Harness, ThrowsEachMistake) {
  EXPECT_THAT([] { Harness::ofBolt<OnTick>("{tock: 1s}"); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("did you mean \"tick\"")));
}

}  // namespace
}  // namespace millrace::test
