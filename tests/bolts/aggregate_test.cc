#include <fmt/core.h>
#include <gmock/gmock.h>

#include <sstream>

#include "tests/support/bolt_harness.h"
#include "tests/support/process.h"
#include "topology/api/registry.h"

namespace millrace::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

// Passes messages on last first. It drops "drop", and passes "twice" on twice.
class Shuffler final : public Bolt {
 public:
  void prepare(const Given& /*given*/, Declaration& declaration) override {
    declaration.stream({});
  }
  void open(Collector& collector) override { collector_ = &collector; }
  void execute(const Tuple& input, Collector& collector) override {
    held_.push_back(collector.hold(input));
  }
  void flush() override {
    for (; !held_.empty(); held_.pop_back()) {
      const Message& message = held_.back()->message();
      const int copies = message.body() == "drop" ? 0 : message.body() == "twice" ? 2 : 1;
      for (int i = 0; i < copies; ++i) collector_->forward(kFirstStream, message, *held_.back());
      held_.back().ack();
    }
  }

 private:
  Collector* collector_ = nullptr;
  std::vector<HeldTuple> held_;
};
const Registration<Shuffler> kShuffler("shuffler", "");

std::string splitAndJoin(std::string_view keys) {
  return fmt::format(R"(
name: join
config: {{topology.message.timeout.secs: 1}}
spouts: [{{id: in, type: file, path: stdin}}]
bolts:
  - {{id: split, type: select, Ruleset: [{{Name: r, Pattern: '[^|]+', StringProperty: {{}}}}]}}
  - {{id: shuffle, type: shuffler}}
  - {{id: join, type: aggregate, {}}}
  - {{id: out, type: file, path: stdout}}
streams:
  - {{from: in, to: split}}
  - {{from: split, stream: done, to: shuffle}}
  - {{from: shuffle, to: join}}
  - {{from: join, to: out}})",
                     keys);
}

TEST(Aggregate, JoinsAParentsItemsInTheirOwnOrder) {
  const std::tuple<std::string_view, std::string_view, std::string_view> cases[] = {
      {"", "a|b\n|c", "a\nb\nc\n"},
      {"", "only", "only\n"},
      {"format: json", R"({"n": 1.50}|7|text "x"|{broken| )",
       R"([{"n": 1.50},7,"text \"x\"","{broken"," "])"},
      {"format: xml, root: all", "<?xml version='1.0'?>\n<a/>|x<y|</all><b>|<!DOCTYPE c><c/>",
       "<all><a/><item>x&lt;y</item><item>&lt;/all&gt;&lt;b&gt;</item>"
       "<item>&lt;!DOCTYPE c&gt;&lt;c/&gt;</item></all>"},
  };
  for (const auto& [keys, body, joined] : cases) {
    const FeedResult result = BoltHarness(splitAndJoin(keys)).feedText(body);
    EXPECT_THAT(result.streams(), ElementsAre("out")) << body;
    EXPECT_THAT(result.bodies("out"), ElementsAre(joined));
  }
}

TEST(Aggregate, AGroupThatCannotBeWholeFailsItsSourceAndGivesNothing) {
  const std::tuple<std::string_view, std::string_view, std::string_view> cases[] = {
      // Longer than the message timeout, which must not be what ends it.
      {"maxWait: 1500ms", "a|drop|c", "2 of 3 messages and was not whole when it reached maxWait"},
      {"maxWait: 10ms", "a|b|drop", "maxWait"},
      {"maxCount: 2", "a|b|c|d|e", "maxCount"},
      {"maxSize: 4", "aaa|bbb|ccc", "maxSize"},
      {"maxSize: 100, maxHeld: 100", "a|b|c", "maxHeld"},
      {"", "a|twice|c", "item 1 arrived twice"},
  };
  for (const auto& [keys, body, why] : cases) {
    BoltHarness topology(splitAndJoin(keys));
    const FeedResult result = topology.feedText(body);
    ASSERT_THAT(result.streams(), ElementsAre("dead-letter")) << keys;
    EXPECT_THAT(result.outputs[0].message.headers().failure.str(), HasSubstr(why));
    EXPECT_THAT(topology.feedText("next").bodies("out"), ElementsAre("next\n"));
  }
}

TEST(Aggregate, MayEmitWhatItHas) {
  BoltHarness topology(splitAndJoin("maxWait: 200ms, incomplete: emit"));
  const auto joined = [&](std::string_view body) {
    const Message message = topology.feedText(body).on("out").at(0);
    return std::tuple(message.body().str(), message.property("AggregateCount")->asInteger(),
                      message.property("AggregateComplete")->asInteger() != 0);
  };
  EXPECT_EQ(joined("a|drop|c"), std::tuple("a\nc\n", 2, false));
  EXPECT_EQ(joined("a|b|c"), std::tuple("a\nb\nc\n", 3, true));
}

TEST(Aggregate, NamesWhatIsWrong) {
  EXPECT_THAT(problemsOf("{type: aggregate, root: 'a b'}"), HasSubstr("XML name"));
  EXPECT_THAT(problemsOf("{type: aggregate, CountField: n}"), HasSubstr("for use with key"));
  const auto failure = [](const std::string& definition, std::string_view input) {
    return BoltHarness(definition)
        .feedJsonLine(input)
        .outputs.at(0)
        .message.headers()
        .failure.str();
  };
  EXPECT_THAT(failure("type: aggregate", "{}"), HasSubstr("not an item from select"));
  EXPECT_THAT(failure("{type: aggregate, key: k, CountField: n}", "{}"), HasSubstr("CountField"));
  EXPECT_THAT(failure("{type: aggregate, key: k, format: json}", R"({"body_base64":"/w=="})"),
              HasSubstr("not UTF-8"));
}

class AggregateRun : public testing::Test {
 protected:
  // Each line that reaches the sink. `bolts` has `first`, which the spout feeds, and `last`.
  std::vector<std::string> run(std::string_view bolts, std::string_view streams,
                               const std::string& input, std::string_view format = "lines") {
    const std::string file = folder.write("join.yaml", fmt::format(R"(
name: join
spouts: [{{id: in, type: file, path: input, backoff: 1ms, attempts: 3}}]
bolts: [{}, {{id: out, type: file, path: out, format: {}}}]
streams: [{{from: in, to: first}}, {}])",
                                                                   bolts, format, streams));
    folder.write("input", input);
    const Finished finished = runMillrace({"run", file, "--workers", workers});
    EXPECT_EQ(finished.status, 0) << finished.err;
    std::vector<std::string> lines;
    std::istringstream out(folder.read("out"));
    for (std::string line; std::getline(out, line);) lines.push_back(line);
    return lines;
  }
  static std::string message(std::string_view properties, std::string_view body,
                             std::string_view headers = "") {
    return fmt::format(R"({{"headers":{{{}}},"properties":{{{}}},"body":"{}"}})"
                       "\n",
                       headers, properties, body);
  }

  ScratchFolder folder;
  std::string workers = "1";
};

TEST_F(AggregateRun, ByKeyEndsAtTheCountOrTheTimeAndKeepsWhatIsCommon) {
  const std::string first = message(R"("k":"a","n":2,"own":1)", "1", R"("JMSMessageID":"ID:1")");
  EXPECT_THAT(
      run("{id: first, type: aggregate, key: k, CountField: n, maxWait: 1s, format: json}",
          "{from: first, to: out}",
          first + message(R"("k":"b","n":2)", "2") + first +
              message(R"("k":"a","n":2,"own":2)", "3"),
          "jsonl"),
      ElementsAre(HasSubstr(R"({"k":"a","n":2,"AggregateCount":2,"AggregateComplete":true},)"
                            R"("body":"[1,3]")"),
                  AllOf(HasSubstr(R"("AggregateComplete":false)"), HasSubstr("[2]"))));
}

TEST_F(AggregateRun, OneBadMemberDoesNotTakeItsBatchWithIt) {
  EXPECT_THAT(
      run(R"({id: first, type: aggregate, key: [], maxCount: 3, maxWait: 200ms, format: json},
                     {id: check, type: action,
                      Ruleset: [{Name: r, XPatternGroup: [{Pattern: bad}]}]})",
          "{from: first, to: check}, {from: check, stream: done, to: out}",
          message("", "1") + message("", "bad") + message("", "3")),
      UnorderedElementsAre("[1]", "[3]"));
  const std::string dead = folder.read("input.dead.jsonl");
  EXPECT_THAT(dead, HasSubstr(R"("body":"bad")"));
  EXPECT_EQ(std::ranges::count(dead, '\n'), 1);
}

TEST_F(AggregateRun, ARetryLeavesNothingOfTheFailedAttempt) {
  EXPECT_THAT(run(R"({id: first, type: select, Ruleset: [{Name: r, Pattern: '\d'}]},
                     {id: flaky, type: action, Ruleset: [{Name: r, ClassName: command, ActionArgument:
                      {Command: [sh, -c, 'read -r n; [ $n = 2 ] && mkdir once && exit 75; echo $n']}}]},
                     {id: join, type: aggregate, maxWait: 2s, format: json})",
                  "{from: first, stream: done, to: flaky}, {from: flaky, stream: done, to: join},"
                  "{from: join, to: out}",
                  message("", "1 2 3")),
              ElementsAre("[1,2,3]"));
  EXPECT_EQ(folder.read("input.dead.jsonl"), "");
}

TEST_F(AggregateRun, GathersItemsThatWereSpreadOverWorkers) {
  workers = "2";
  std::string input;
  std::vector<std::string> expected;
  for (int i = 0; i < 2000; ++i) {
    std::string items = std::to_string(i);
    for (int item = 0; item < i % 20; ++item) items += fmt::format(",{}", item);
    input += message("", items);
    expected.push_back("[" + items + "]");
  }
  std::vector<std::string> joined =
      run(R"({id: first, type: select, parallelism: 2, Ruleset: [{Name: r, Pattern: '\d+'}]},
             {id: copy, type: action, parallelism: 4, Ruleset: [{Name: r}]},
             {id: join, type: aggregate, parallelism: 2, format: json})",
          "{from: first, stream: done, to: copy, grouping: {type: FIELDS, args: [body]}},"
          "{from: copy, stream: done, to: join}, {from: join, to: out}",
          input);
  std::ranges::sort(joined);
  std::ranges::sort(expected);
  EXPECT_TRUE(joined == expected) << joined.size();
}

}  // namespace
}  // namespace millrace::test
