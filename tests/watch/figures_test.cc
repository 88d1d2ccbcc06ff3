#include "deploy/figures.h"

#include <gmock/gmock.h>

#include "deploy/endpoints/endpoints.h"
#include "deploy/prometheus/exposition.h"
#include "deploy/supervisor/tap_desk.h"
#include "topology/base/repeats.h"
#include "topology/metrics/failure_log.h"
#include "topology/metrics/meter.h"
#include "topology/metrics/taps.h"

// The parts that take the clock as an argument.
namespace millrace {
namespace {

TimePoint at(double seconds) {
  return TimePoint() + fromSeconds(1000 + seconds);
}

proto::TaskReport& addTask(proto::Report& report, const std::string& component, uint32_t index) {
  proto::TaskReport& task = *report.add_tasks();
  task.set_component(component);
  task.set_task(index);
  return task;
}

TEST(Meter, GivesTheRatesOfTheLastSecondsAndAddsUpTasksThatShareAThread) {
  Meter meter;
  proto::Report report;
  for (int second = 0; second <= 20; ++second) {
    report.Clear();
    for (const uint32_t index : {0, 1}) {
      proto::TaskReport& task = addTask(report, "busy", index);
      task.set_executed(1000 * std::min(second, 10) + 10 * second);
      task.mutable_latency()->set_seconds(0.4 * second);
    }
    addTask(report, "full", 0).set_is_full(second > 16);
    meter.measure(report, at(second));
  }
  EXPECT_NEAR(report.tasks(0).recent().executed(), 10, 1e-6);
  EXPECT_NEAR(report.tasks(0).recent().capacity(), 0.8, 1e-6);
  EXPECT_NEAR(report.tasks(2).recent().capacity(), 0.8, 1e-6);
  EXPECT_NEAR(report.tasks(2).full_seconds(), 4, 1e-6);
}

TEST(Bottleneck, IsTheBusiestBoltIfThatLimitsTheFlow) {
  const struct {
    std::vector<double> capacities;
    double threadLoad;
    std::string expected;
  } cases[] = {{{0.1, 0.3, 0.1}, 0.5, "none"},
               {{0.1, 0.7, 0.1}, 0.7, "1"},
               {{0.4, 0.3, 0.2}, 0.9, "0"},
               {{1, 1, 0}, 0, "1"}};
  for (const auto& [capacities, threadLoad, expected] : cases) {
    std::vector<proto::TaskReport> bolts(capacities.size());
    for (size_t index = 0; index < bolts.size(); ++index) {
      bolts[index].set_component(std::to_string(index));
      bolts[index].mutable_recent()->set_capacity(capacities[index]);
      bolts[index].mutable_recent()->set_thread_load(threadLoad);
    }
    EXPECT_EQ(findBottleneck(bolts).value_or(Bottleneck{"none"}).component, expected);
  }
}

TEST(Bottleneck, IsTheBoltThatHoldsTheMessagesOnlyWhileTheSpoutWaits) {
  std::vector<proto::TaskReport> components(3);
  components[0].set_is_spout(true);
  components[0].set_pending(1000);
  components[1].set_component("holder");
  components[1].set_pending(900);
  EXPECT_FALSE(findBottleneck(components));
  components[0].mutable_recent()->set_capacity(1);
  EXPECT_EQ(findBottleneck(components).value_or(Bottleneck()).component, "holder");
}

TEST(Quantile, LiesInTheBucketThatHasItsRank) {
  proto::Histogram durations;
  EXPECT_FALSE(quantile(durations, 0.5));
  for (const uint64_t count : {0, 98, 0, 2}) durations.add_buckets(count);
  EXPECT_DOUBLE_EQ(*quantile(durations, 0.49), 192e-9);
  EXPECT_DOUBLE_EQ(*quantile(durations, 0.99), 768e-9);
}

TEST(FailureLog, KeepsARareCauseThroughAFloodAndStaysBounded) {
  FailureLog log;
  log.record({.reason = "rare"}, {"first"});
  for (int line = 0; line < 1000; ++line) {
    log.record({.reason = "line " + std::to_string(line)}, {"id", 1, std::string(5000, 'x')});
  }
  proto::Report report;
  log.report(report);
  ASSERT_EQ(report.failures_size(), 2);
  EXPECT_EQ(report.failures(0).count(), 1000);
  EXPECT_EQ(report.failures(0).recent(0).reason(), "line 999");
  EXPECT_EQ(report.failures(1).message_id(), "first");
  EXPECT_LT(report.ByteSizeLong(), 6000);
}

TEST(RateLimit, KeepsToItsRateAfterOneSecondsWorth) {
  RateLimit limit(10);
  int taken = 0;
  for (int tick = 0; tick < 1000; ++tick) {
    for (; limit.hasRoom(at(tick / 100.0)); ++taken) limit.take(at(tick / 100.0));
  }
  EXPECT_EQ(taken, 110);
}

TEST(Taps, CutALongBodyWithoutCallingItsBytesText) {
  proto::Command command;
  proto::TapOrder& order = *command.add_taps();
  order.set_component("bolt");
  order.set_per_second(10);
  Taps taps;
  taps.follow(command);
  for (const BodyType type : {BodyType::kBytes, BodyType::kObject}) {
    taps.offer("bolt", "default", Message(Bytes::copy(std::string(9000, '\xFF')), type), at(0));
  }
  proto::Report report;
  taps.moveSamplesTo(report);
  ASSERT_EQ(report.samples_size(), 2);
  for (const proto::TapSample& sample : report.samples()) {
    EXPECT_THAT(sample.json_line(), testing::HasSubstr("the body has 9000 bytes"));
    EXPECT_THAT(sample.json_line(), testing::HasSubstr(R"("body_base64":"////)"));
    EXPECT_LT(sample.json_line().size(), 6000);
  }
}

TEST(TapDesk, ClosesTheTapsThatNobodyReadsAndRefusesTooMany) {
  TapDesk desk;
  proto::TapOrder order;
  for (size_t id = 0; id <= TapDesk::kMostTaps; ++id) {
    order.set_id(id);
    EXPECT_EQ(static_cast<bool>(desk.collect(order, at(0))), id < TapDesk::kMostTaps);
  }
  order.set_id(3);
  EXPECT_TRUE(desk.collect(order, at(8)));
  proto::Command orders;
  desk.list(orders, at(11));
  ASSERT_EQ(orders.taps_size(), 1);
  EXPECT_EQ(orders.taps(0).id(), 3);
}

TEST(Repeats, AreCountedEvenBetweenOtherLinesAndShownAgainLater) {
  Repeats repeats;
  const Repeats::Line line{1, "again"};
  int shown = 0;
  for (int count = 0; count < 500; ++count) {
    shown += repeats.admits(line, at(0)) ? 1 : 0;
    EXPECT_TRUE(repeats.admits({1, std::to_string(count)}, at(0)));
  }
  EXPECT_EQ(shown, 5);
  EXPECT_THAT(repeats.takeDue(at(9)), testing::IsEmpty());
  EXPECT_THAT(repeats.takeDue(at(10)), testing::ElementsAre(testing::Pair(line, 495)));
  EXPECT_TRUE(repeats.admits(line, at(10)));
}

TEST(PrometheusText, KeepsNamesInsideTheirLabelAndCountsWhole) {
  proto::Status status;
  addTask(*status.mutable_report(), "a\"b\\c\n", 0).set_executed(123'456'789'012);
  EXPECT_THAT(prometheusText(status),
              testing::HasSubstr(R"(component="a\"b\\c\\n",worker="0",task="0"} 123456789012)"));
}

TEST(Metrics, NeedTheTokenOffLoopback) {
  Endpoints endpoints{[] { return proto::Status(); }, "secret"};
  http::Request request{.method = "GET", .path = "/metrics"};
  EXPECT_EQ(endpoints(request).status, 401);
  request.headers["authorization"] = "Bearer secret";
  EXPECT_EQ(endpoints(request).status, 200);
  endpoints.onLoopback = true;
  EXPECT_EQ(endpoints({.method = "GET", .path = "/metrics"}).status, 200);
}

}  // namespace
}  // namespace millrace
