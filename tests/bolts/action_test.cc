#include "bolts/action/action.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/bolt_harness.h"
#include "topology/api/registry.h"
#include "topology/config/value_types.h"
#include "topology/message/json_line.h"

namespace millrace::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

std::string node(std::string_view keys) {
  return fmt::format("{{type: action, Ruleset: [{{Name: r, {}}}]}}", keys);
}

std::string lineOf(const Message& message) {
  std::string line;
  appendJsonLine(line, message);
  return line;
}

TEST(Action, ConvertsBodies) {
  const struct {
    std::string_view type;
    std::string_view input;
    std::string_view result;
  } cases[] = {
      {"jms_text", R"({"type":"bytes","body":"é"})", R"("body":"é")"},
      {"JMS_TEXT", R"({"body":{"z":"<","a":1}})", R"("body":"<z>&lt;</z>\n<a>1</a>\n")"},
      {"jms_text", R"({"type":"none"})", R"("body":"")"},
      {"jms_bytes", R"({"body":"é"})", R"("body":"é")"},
      {"jms_bytes", R"({"body":{"a":"1"}})", R"("body":"<a>1</a>\n")"},
      {"jms_map", R"({"body":" {\"s\":\"\\u00e9\",\"n\":1.50,\"b\":true,\"s\":\"x\",\"0\":null}"})",
       R"("body":{"s":"x","n":"1.50","b":"true","0":null})"},
      {"jms_map", R"({"type":"bytes","body":"{}"})", R"("body":{})"},
      {"jms_map", R"({"body":"[1]"})", R"("body":{"text":"[1]"})"},
      {"jms_map", R"({"body":"{broken"})", R"("body":{"text":"{broken"})"},
      {"jms_map", "{}", R"("body":{"text":""})"},
      {"jms_map", R"({"body":{"n":1}})", R"("body":{"n":1})"},
      // AC ED 00 05 74 00 0B, then 61, C0 80, C3 A9 and two surrogates of three bytes each.
      {"jms_object", R"({"body":"a\u0000é😀"})", R"("body_base64":"rO0ABXQAC2HAgMOp7aC97biA")"},
  };
  for (const auto& [type, input, result] : cases) {
    BoltHarness bolt(node(fmt::format("MessageType: {}", type)));
    const FeedResult fed = bolt.feedJsonLine(input);
    ASSERT_THAT(fed.streams(), ElementsAre("bypass", "done")) << input;
    EXPECT_EQ(lineOf(fed.outputs[0].message), lineOf(*parseJsonLine(input)));
    const std::string made = lineOf(fed.outputs[1].message);
    EXPECT_THAT(made, EndsWith(fmt::format("{}}}\n", result)));
    EXPECT_EQ(std::tolower(type[4]), made[9]) << made;
  }
}

TEST(Action, WhatCannotBeConvertedGoesToFailure) {
  const std::tuple<std::string_view, std::string_view, std::string_view> cases[] = {
      {"jms_map", R"({"body":"{\"a\":[1]}"})", "\"a\" is nested"},
      {"jms_text", R"({"body_base64":"/w=="})", "not UTF-8"},
      {"jms_text", R"({"type":"object","body_base64":"rO0="})", "never opened"},
      {"jms_object", R"({"body":{}})", "cannot convert to jms_object"},
  };
  for (const auto& [type, input, why] : cases) {
    const FeedResult fed =
        BoltHarness(node(fmt::format("MessageType: {}", type))).feedJsonLine(input);
    ASSERT_THAT(fed.streams(), ElementsAre("failure")) << input;
    EXPECT_THAT(fed.outputs[0].message.headers().failure.str(), HasSubstr(why));
  }
}

TEST(Action, TheCopyKeepsHeadersAndStringPropertyComesBeforeFormatting) {
  const auto copyBy = [](std::string_view mask) {
    BoltHarness bolt(node(fmt::format(
        "DisplayMask: {}, StringProperty: {{a: new, gone: null, JMSType: reset}}, "
        "MessageType: jms_text, FormatterArgument: [{{FieldName: seen, Template: '##a##'}}]",
        mask)));
    return lineOf(
        bolt.feedJsonLine(R"({"type":"bytes","headers":{"JMSType":"t","JMSPriority":7,)"
                          R"("JMSExpiration":9,"JMS_AMQP_ContentType":"application/octet-stream"},)"
                          R"("properties":{"a":"old","gone":1,"JMSOwn":2}})")
            .on("done")
            .at(0));
  };
  const auto reset = HasSubstr(R"({"JMSType":"reset","JMSPriority":7,"JMSExpiration":9},)"
                               R"("properties":{"a":"new","seen":"new"})");
  EXPECT_THAT(copyBy("0"), reset);
  EXPECT_THAT(copyBy("-1"), reset);
  EXPECT_THAT(copyBy("4"), HasSubstr(R"("properties":{"a":"old","gone":1,"seen":"old"})"));
}

// Takes a while over each message, and only then passes it on. It refuses the body "bad".
class SlowStep final : public Bolt {
 public:
  void prepare(const Given& /*given*/, Declaration& declaration) override {
    declaration.stream({});
  }
  void execute(const Tuple& input, Collector& collector) override {
    held_ = collector.hold(input);
    timer_ = collector.loop().timer([this, &collector] {
      if (held_->message().body() == "bad") return held_.settle(Status::reject("refused"));
      collector.forward(kFirstStream, held_->message(), *held_);
      held_.ack();
    });
    timer_->start(std::chrono::milliseconds(30));
  }

 private:
  HeldTuple held_;
  std::unique_ptr<Timer> timer_;
};
const Registration<SlowStep> kSlowStep("slow_step", "");

// `slowed` passes through a slow step on its way to the sink "slow", and `other` goes to "quick".
std::string ordered(std::string_view keys, std::string_view slowed, std::string_view other) {
  return fmt::format(R"(
name: ordered
config: {{topology.message.timeout.secs: 1}}
spouts: [{{id: in, type: file, path: stdin}}]
bolts:
  - {{id: act, type: action, Ruleset: [{{Name: r, {}}}]}}
  - {{id: step, type: slow_step}}
  - {{id: slow, type: file, path: stdout}}
  - {{id: quick, type: file, path: stdout}}
streams:
  - {{from: in, to: act}}
  - {{from: act, stream: {}, to: step}}
  - {{from: step, to: slow}}
  - {{from: act, stream: {}, to: quick}})",
                     keys, slowed, other);
}

TEST(Action, ActionOrderWaitsForDelivery) {
  const auto arrivals = [](std::string_view order, std::string_view slowed, std::string_view body) {
    return BoltHarness(ordered(order, slowed, slowed == "done" ? "bypass" : "done"))
        .feedText(body)
        .streams();
  };
  EXPECT_THAT(arrivals("ActionOrder: none", "bypass", "x"), ElementsAre("quick", "slow"));
  EXPECT_THAT(arrivals("ActionOrder: first", "done", "x"), ElementsAre("slow", "quick"));
  EXPECT_THAT(arrivals("ActionOrder: LAST", "bypass", "x"), ElementsAre("slow", "quick"));
  EXPECT_THAT(arrivals("ActionOrder: first", "done", "bad"), ElementsAre("dead-letter"));
  EXPECT_THAT(arrivals("ActionOrder: last", "bypass", "bad"), ElementsAre("dead-letter"));
}

TEST(Action, ActionDelayMayOutlastTheMessageTimeout) {
  BoltHarness topology(ordered("ActionOrder: first, ActionDelay: 1600", "done", "bypass"));
  const TimePoint began = Clock::now();
  EXPECT_THAT(topology.feedText("x").streams(), ElementsAre("slow", "quick"));
  EXPECT_GE(Clock::now() - began, std::chrono::milliseconds(1600));
}

// Takes its argument as a string, and does as the body says.
class Obedient final : public BasicAction {
 public:
  void configure(const Setting& argument, Problems& problems) override {
    ValueType<std::string>::read(argument, reply_, problems);
  }
  Result<std::optional<Message>> escalate(const Message& message) override {
    if (message.body() == "throw") throw std::runtime_error("as told");
    if (message.body() == "refuse") return Error{"as told"};
    if (message.body() == "nothing") return std::optional<Message>();
    return std::optional(Message(Bytes::copy(reply_)));
  }

 private:
  std::string reply_;
};
const ActionRegistration<Obedient> kObedient("com.example.Obedient");

TEST(Action, APlugInGivesAMessageOrNothingOrAnError) {
  constexpr std::string_view kKeys =
      "ClassName: com.example.Obedient, ActionArgument: hello, "
      "FormatterArgument: [{FieldName: body, Template: '##body##!'}]";
  BoltHarness bolt(node(kKeys));
  EXPECT_THAT(bolt.feedText("x").bodies("done"), ElementsAre("hello!"));
  EXPECT_THAT(bolt.feedText("nothing").streams(), ElementsAre("bypass"));
  EXPECT_EQ(bolt.feedText("refuse").on("failure").at(0).headers().failure.view(), "as told");
  EXPECT_THAT(bolt.feedText("throw").on("failure").at(0).headers().failure.str(),
              HasSubstr("com.example.Obedient threw: as told"));
}

TEST(Action, WithNoFailureOutlinkOnlyWhatMayPassIsRetried) {
  BoltHarness topology(R"(
name: unwired
spouts: [{id: in, type: file, path: stdin, attempts: 3, backoff: 1ms}]
bolts: [{id: act, type: action, Ruleset: [{Name: r, ClassName: com.example.Obedient, ActionArgument: a}]}]
streams: [{from: in, to: act}, {from: act, stream: done, to: discard}])");
  EXPECT_THAT(topology.feedText("x").streams(), testing::Not(testing::Contains("dead-letter")));
  const auto letter = [&](std::string_view body) {
    return lineOf(topology.feedText(body).on("dead-letter").at(0));
  };
  EXPECT_THAT(letter("refuse"), AllOf(HasSubstr("as told"), HasSubstr(R"("millrace_rule":"r")")));
  EXPECT_THAT(letter("nothing"), HasSubstr("gave no messages"));
  EXPECT_THAT(letter("throw"), HasSubstr("threw"));
}

TEST(Action, WritesAndReadsTheMqHeaderDocument) {
  constexpr std::string_view kInput =
      R"({"headers":{"JMSType":"t","JMSPriority":8},"properties":{"a":"<"},"body":"<x/>"})";
  const Message inProperty =
      BoltHarness(node("ClassName: mq_header")).feedJsonLine(kInput).on("done").at(0);
  EXPECT_EQ(inProperty.body().view(), "<x/>");
  const Bytes document = inProperty.property("mq_header")->asBytes();
  EXPECT_THAT(document.str(), HasSubstr(R"(<property name="a">&lt;</property>)"));
  BoltHarness toBody(node("ClassName: mq_header, ActionArgument: {field: body, any: true}"));
  EXPECT_THAT(toBody.feedJsonLine(kInput).bodies("done"), ElementsAre(document.str()));

  EXPECT_THAT(toBody.feedText("not XML").streams(), ElementsAre("failure"));
  EXPECT_THAT(toBody.feedJsonLine(R"({"body":{}})").streams(), ElementsAre("failure"));
  EXPECT_EQ(toBody.feedJsonLine(R"({"body_base64":"/w=="})").on("done").size(), 1);

  Message bare(Bytes::literal("<x/>"));
  BoltHarness reader(node("ClassName: read_mq_header"));
  EXPECT_THAT(reader.feed(bare).streams(), ElementsAre("failure"));
  bare.setProperty(Bytes::literal("mq_header"), Value::string(document));
  EXPECT_EQ(lineOf(reader.feed(bare).on("done").at(0)), lineOf(*parseJsonLine(kInput)));
}

TEST(Action, MistakesAreNamedAtLoad) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"ActionOrder: frist", "did you mean \"first\""},
      {"MessageType: xml", "MessageType"},
      {"StringProperty: {JMSPriority: high}", "from 0 to 9"},
      {"ClassName: com.example.Pager", R"(ActionRegistration<YourClass>("com.example.Pager"))"},
      {"ClassName: htp", "did you mean \"http\""},
      {"ClassName: http", "\"URL\" is missing"},
      {"ClassName: mq_header, ActionArgument: {feild: a}", "did you mean \"field\""},
      {"ClassName: mq_header, ActionArgument: body", "expected a map"},
      {"ActionArgument: {a: b}", "no effect without a ClassName"},
  };
  for (const auto& [keys, problem] : cases) {
    EXPECT_THAT(problemsOf(node(keys)), HasSubstr(problem)) << keys;
  }
}

}  // namespace
}  // namespace millrace::test
