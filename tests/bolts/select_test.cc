#include <gmock/gmock.h>

#include "bolts/select/selector_plugin.h"
#include "bolts/select/split.h"
#include "tests/support/bolt_harness.h"
#include "tests/support/selected.h"
#include "topology/api/registry.h"

namespace millrace::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

std::string selectWith(std::string_view keys) {
  return "type: select\nRuleset: [{Name: only, " + std::string(keys) + "}]\n";
}

std::string nodeWith(std::string_view keys) {
  return R"({"ClassName": "org.qbroker.node.SelectNode", "Ruleset": [{"Name": "only", )" +
         std::string(keys) + "}]}";
}

// The items, or else the one text `error: <why>`.
Texts outcomeOf(const FeedResult& result) {
  const std::vector<Message> failed = result.on("failure");
  if (failed.empty()) return result.bodies("done");
  EXPECT_THAT(result.streams(), ElementsAre("failure"));
  return {"error: " + failed[0].headers().failure.str()};
}

std::string propertiesOf(const Message& message) {
  std::string all;
  std::string scratch;
  for (const Entry& entry : message.properties()) {
    all += entry.name.str() + "=" + std::string(entry.value.text(scratch)) + ";";
  }
  return all;
}

TEST(Select, FindsTheItems) {
  const struct {
    std::string_view keys;
    std::string_view body;
    Texts items;
  } cases[] = {
      {"EOTBytes: 0x0a", "a\n\nb", {"a\n", "\n", "b"}},
      {"EOTBytes: 0x0a, Offtail: 1", "\xEF\xBB\xBFone\n\ntwo\n", {"one", "", "two"}},
      {"EOTBytes: 0x0a, Offtail: 1", "", {}},
      {"EOTBytes: 0X0D0A, Offtail: 3", "ab\r\nc\nd\r\nef", {"a", "c\n", "e"}},
      {"EOTBytes: 0xc2a7, Offhead: 1, Offtail: 2", "é日本🙂§xyz", {"日本", "y"}},
      {"EOTBytes: 0x3b, Offhead: 2, Offtail: 9", "abc;", {""}},
      {"EOTBytes: 0x3b, Offhead: -1, MaxNumberMessage: 2", "a;b;c;", {"a;", "b;"}},
      {"SOTBytes: 0x40", "before@a@@b", {"@a", "@", "@b"}},
      {"SOTBytes: 0x40, Offhead: 1, Offtail: 1", "@ab@cd", {"a", "c"}},
      {"SOTBytes: 0x3c, EOTBytes: 0x3e", ">x<a<b>y><c>z", {"<b>", "<c>"}},
      {"SOTBytes: 0x3c, EOTBytes: 0x3e, Offhead: 1, Offtail: 1", "<a><open", {"a", "open"}},
      {"SOTBytes: 0x22, EOTBytes: 0x22", R"("a" x "b")", {R"("a")", R"("b")"}},
      {"Offhead: 1, Offtail: 1", "[whole]", {"whole"}},
      {"EOTBytes: 0x3b, Offtail: 1, MaxMsgLength: 2", "ab;", {"ab"}},
      {R"(Pattern: '(\w+)=(\d*)')", "é=1, b=", {"é=1", "b="}},
      {"Pattern: 'a*'", "baab", {"aa"}},
      {R"(Pattern: '##v##-\d')", "a.c-1 abc-2", {"a.c-1"}},
      {R"(Pattern: '##v##-(\d)?')", "a.c-1 a.c-", {"1"}},
      {"Pattern: b, XPath: /a", "<a>b</a>", {"b"}},
      {"Pattern: '', XPathExpression: /a/text()", "<a>b</a>", {"b"}},
      {"XPath: '//p:b/text()', Namespaces: {p: 'urn:b'}", "<b xmlns='urn:b'>1</b>", {"1"}},
      {"JSONPathExpression: a", R"({"a": [1.10, {"b": 2}]})", {"1.10", R"({"b": 2})"}},
      {R"(JSONPath: "$['##v##']")", R"({"a.c": "found"})", {"found"}},
      {"Document: v, EOTBytes: 0x2e", "unused", {"a.", "c"}},
      {"Document: mq_header, XPath: '//JMSPriority/text()'", "unused", {"4"}},
  };
  for (const auto& [keys, body, items] : cases) {
    const FeedResult result = BoltHarness(selectWith(keys)).feed(textWith(body, {{"v", "a.c"}}));
    EXPECT_EQ(outcomeOf(result), items) << keys;
    EXPECT_THAT(result.bodies("bypass"), ElementsAre(body)) << keys;
    EXPECT_EQ(result.streams().back(), "bypass") << keys;
  }
}

TEST(Select, SendsWhatItCannotReadToFailureWithNoItems) {
  const struct {
    std::string_view keys;
    std::string_view line;
    std::string_view problem;
  } cases[] = {
      {"EOTBytes: 0x3b", R"({"type": "map", "body": {"a": "1"}})", "a map message"},
      {"EOTBytes: 0x3b, MaxMsgLength: 2", R"({"body": "a;bb;"})", "item 2 is over the limit of 2"},
      {"EOTBytes: 0x3b", R"({"type": "bytes", "body_base64": "YTv/Ow=="})", "item 2 is not UTF-8"},
      {"EOTBytes: 0xc3", R"({"body": "é"})", "item 1 is not UTF-8"},
      {"Pattern: a", R"({"type": "bytes", "body_base64": "YTv/Ow=="})", "not UTF-8"},
      {"Pattern: '##absent##+'", R"({"body": "a"})", "bad regex"},
      {"XPath: //i", R"({"body": "<r><i/>\n<i></r>"})", "line 2, column 8"},
      {"XPath: //i, CheckNameSpace: true", R"({"body": "<p:r/>"})", "prefix p"},
      {"JSONPath: a", R"({"body": "{\"a\": [1,"})", "line 1, column 10"},
      {"Document: absent", R"({"body": "a"})", "no \"absent\""},
  };
  for (const auto& [keys, line, problem] : cases) {
    EXPECT_THAT(outcomeOf(BoltHarness(selectWith(keys)).feedJsonLine(line)),
                ElementsAre(AllOf(HasSubstr("error: "), HasSubstr(problem))))
        << keys;
  }
}

TEST(Select, RefusesMoreThanTenMillionItems) {
  EXPECT_THAT(outcomeOf(BoltHarness(selectWith("EOTBytes: 0x0a"))
                            .feedText(std::string(most(LimitKey::kItems) + 1, '\n'))),
              ElementsAre(HasSubstr("limit of 10000000 items")));
}

TEST(Select, ReadsBytesAndMaps) {
  const FeedResult bytes = BoltHarness(selectWith("EOTBytes: 0xff, Offtail: 2, TextMode: 0"))
                               .feed(Message(Bytes::literal("é\xFF"), BodyType::kBytes));
  EXPECT_THAT(bytes.bodies("done"), ElementsAre("\xC3"));
  EXPECT_EQ(bytes.on("done").at(0).type(), BodyType::kBytes);
  EXPECT_THAT(outcomeOf(BoltHarness(selectWith("EOTBytes: 0xff, Offtail: 1"))
                            .feed(Message(Bytes::literal("é\xFF"), BodyType::kBytes))),
              ElementsAre("é"));
  EXPECT_THAT(outcomeOf(BoltHarness(selectWith("Pattern: '<b>.*'"))
                            .feedJsonLine(R"({"type": "map", "body": {"a": "1", "b": "<"}})")),
              ElementsAre("<b>&lt;</b>"));
}

TEST(Select, CopiesPropertiesAndCounts) {
  const std::string_view line = R"({"headers": {"JMSType": "t", "JMSMessageID": "id",
      "JMSPriority": 7}, "properties": {"a": 1, "b": "x"}, "body": "p q"})";
  const struct {
    std::string_view keys;
    std::string_view itemProperties;
    // JMSType, JMSCorrelationID and JMSPriority.
    std::string_view itemHeaders;
    std::string_view originalCorrelationId;
  } cases[] = {
      {"EOTBytes: 0x20", "", ",,4", ""},
      {"EOTBytes: 0x20, StringProperty: null", "", ",,4", ""},
      {"EOTBytes: 0x20, StringProperty: {}", "a=1;b=x;", "t,id,4", "id"},
      {"Pattern: '[pq]', StringProperty: ''", "a=1;b=x;n=2;", "t,id,4", "id"},
      {"Pattern: '[pq]', StringProperty: {b: y, absent: y}", "b=x;", ",,4", ""},
      {"Pattern: '[pq]', StringProperty: [n, JMSPriority, JMSAge]", "n=2;", ",,7", ""},
      {"EOTBytes: 0x20, StringProperty: [n, JMSType]", "", "t,,4", ""},
  };
  for (const auto& [keys, itemProperties, itemHeaders, originalCorrelationId] : cases) {
    SCOPED_TRACE(keys);
    const FeedResult result =
        BoltHarness(selectWith("CountField: n, " + std::string(keys))).feedJsonLine(line);
    ASSERT_THAT(result.streams(), ElementsAre("done", "done", "bypass"));
    for (const Message& item : result.on("done")) {
      const Headers& headers = item.headers();
      EXPECT_EQ(propertiesOf(item), itemProperties);
      EXPECT_EQ(headers.type.str() + "," + headers.correlationId.str() + "," +
                    std::to_string(headers.priority),
                itemHeaders);
      EXPECT_FALSE(headers.messageId.isSet());
    }
    const Message& original = result.outputs.back().message;
    EXPECT_EQ(propertiesOf(original), "a=1;b=x;n=2;");
    EXPECT_EQ(original.headers().correlationId.view(), originalCorrelationId);
  }
}

TEST(Select, GivesEachMessagesItemsItsOwnType) {
  BoltHarness bolt(selectWith("StringProperty: {}"));
  const FeedResult first = bolt.feedJsonLine(R"({"headers": {"JMSType": "a"}, "body": "x"})");
  const FeedResult second = bolt.feedJsonLine(R"({"headers": {"JMSType": "b"}, "body": "x"})");
  EXPECT_EQ(first.on("done").at(0).headers().type, "a");
  EXPECT_EQ(second.on("done").at(0).headers().type, "b");
  EXPECT_FALSE(bolt.feedText("x").on("done").at(0).headers().type.isSet());
  EXPECT_EQ(bolt.ruleCount("only", "emitted"), 3U);
}

TEST(Select, NamesMistakesAtLoad) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"EOTBytes: 0a", "EOTBytes: expected 0x"},
      {"EOTBytes: 0d0a", "expected 0x"},
      {"SOTBytes: 0x0d0x0a", "SOTBytes: expected 0x"},
      {"Pattern: '(a'", "only.Pattern: bad regex \"(a\""},
      {"Pattern: '##v##(?=a)'", "look"},
      {"Pattern: {a: b}", "expected one value"},
      {"XPath: '//a['", "only.XPath: the XPath \"//a[\""},
      {"XPath: 'count(//a)'", "items must be nodes"},
      {"JSONPathExpression: 'a[*]'", "only.JSONPathExpression: the JSONPath \"a[*]\""},
      {"XPath: /a, JSONPath: a", "JSONPath: has no effect"},
      {"CountField: JMSAge", "JMSAge can't be set"},
      {"StoreField: f, Document: g", "remove one"},
      {"ClassName: com.example.Absent", "SelectorRegistration"},
      {"ClassName: test.Word", "did you mean \"test.Words\""},
      {"ClassName: test.Words", "needs a separator"},
      {"Xpaht: /a", "did you mean \"XPath\""},
  };
  for (const auto& [keys, problem] : cases) {
    EXPECT_THAT(problemsOf(selectWith(keys)), HasSubstr(problem)) << keys;
    if (problem.find("no effect") != std::string_view::npos) continue;
    EXPECT_ANY_THROW(BoltHarness{selectWith(keys)}) << keys;
  }
}

TEST(Select, LoadsWithAWarningWhatQBrokerLoads) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {R"("EOTBytes": "\\x3b0", "Offtail": "1")", "a"},
      {R"("JSONPath": "a[*]")", "error: the JSONPath"},
      {R"x("XPath": "count(/a)")x", "error: the XPath"}};
  for (const auto& [keys, outcome] : cases) {
    EXPECT_THAT(problemsOf(nodeWith(keys)), HasSubstr("QBroker")) << keys;
    EXPECT_THAT(outcomeOf(BoltHarness(nodeWith(keys)).feedText("a;")),
                ElementsAre(testing::StartsWith(outcome)));
  }
}

class Words final : public SelectorPlugin {
 public:
  explicit Words(char separator) : separator_(separator) {}

  Result<std::vector<std::string>> select(std::string_view text) override {
    if (text == "throw") throw std::runtime_error("thrown");
    const size_t at = text.find(separator_);
    if (at == std::string_view::npos) return Error{"one word"};
    return Texts{std::string(text.substr(0, at)), std::string(text.substr(at + 1))};
  }

 private:
  char separator_;
};

const SelectorRegistration kWords(
    "test.Words", [](const Setting& argument) -> Result<std::unique_ptr<SelectorPlugin>> {
      if (argument.text.empty()) return Error{"it needs a separator"};
      return std::unique_ptr<SelectorPlugin>(std::make_unique<Words>(argument.text[0]));
    });

TEST(Select, RunsARegisteredPlugin) {
  BoltHarness bolt(selectWith("ClassName: test.Words, SelectorArguments: +"));
  EXPECT_THAT(outcomeOf(bolt.feedText("a+b")), ElementsAre("a", "b"));
  EXPECT_THAT(outcomeOf(bolt.feedText("a")), ElementsAre(HasSubstr("failed: one word")));
  EXPECT_THAT(outcomeOf(bolt.feedText("throw")), ElementsAre(HasSubstr("failed: thrown")));
  EXPECT_EQ(bolt.ruleCount("only", "failed"), 2U);
}

TEST(Select, ExplainsWhatItSelected) {
  EXPECT_THAT(BoltHarness(selectWith("XPath: //i")).feedText("<r><i/><i/></r>").explanation,
              Contains(HasSubstr("the XPath \"//i\" selected 2 items")));
}

// Passes each tuple on in a later turn of the loop, as a sink's broker would confirm it, with its
// place among the items added. It rejects one that says so.
class Later final : public Bolt {
 public:
  void prepare(const Given& /*given*/, Declaration& declaration) override {
    declaration.stream({});
  }

  void open(Collector& collector) override {
    collector.limitHeld(1);
    timer_ = collector.loop().timer([this, &collector] {
      const Lineage& lineage = held_->lineage();
      const std::string body = held_->message().body().str();
      if (body == "reject") return held_.settle(Status::reject("told to"));
      collector.emit(kFirstStream,
                     textWith(body + std::to_string(lineage.ordinal) + (lineage.last ? "." : "")),
                     *held_);
      held_.ack();
    });
  }

  void execute(const Tuple& input, Collector& collector) override {
    held_ = collector.hold(input);
    timer_->start({});
  }

 private:
  HeldTuple held_;
  std::unique_ptr<Timer> timer_;
};

const Registration<Later> kLater("later-than-select", "For tests.");

std::string slowTopology(std::string_view nodeKeys, std::string_view ruleKeys) {
  return R"(
name: slow
spouts: [{id: in, type: file, path: unused}]
bolts:
  - {id: items, type: select, )" +
         std::string(nodeKeys) + " Ruleset: [{Name: only, EOTBytes: 0x20, Offtail: 1, " +
         std::string(ruleKeys) + R"(}]}
  - {id: later, type: later-than-select}
  - {id: delivered, type: file, path: unused1}
  - {id: originals, type: file, path: unused2}
streams:
  - {from: in, to: items}
  - {from: items, stream: done, to: later}
  - {from: later, to: delivered}
  - {from: items, stream: bypass, to: originals}
)";
}

TEST(Select, WaitsForDeliveryUnderXAMode) {
  const Texts waited{"delivered", "delivered", "originals"};
  const Texts atOnce{"originals", "delivered", "delivered"};
  EXPECT_EQ(BoltHarness(slowTopology("", "")).feedText("a b").streams(), waited);
  EXPECT_EQ(BoltHarness(slowTopology("XAMode: 0,", "")).feedText("a b").streams(), atOnce);
  EXPECT_EQ(BoltHarness(slowTopology("XAMode: 0,", "XAMode: 1")).feedText("a b").streams(), waited);
  EXPECT_EQ(BoltHarness(slowTopology("", "XAMode: 0")).feedText("a b").streams(), atOnce);
  EXPECT_THAT(BoltHarness(slowTopology("", "")).feedText("reject b").streams(),
              ElementsAre("delivered", "dead-letter"));
}

TEST(Select, PausesWhileItsOutlinkIsFull) {
  for (const std::string_view mode : {"XAMode: 0", "XAMode: 1"}) {
    BoltHarness topology(slowTopology("Capacity: 1,", mode));
    const FeedResult result = topology.feedText("a b c d e f");
    EXPECT_THAT(result.bodies("delivered"), ElementsAre("a0", "b1", "c2", "d3", "e4", "f5."));
    // With no pause, the original would come first.
    EXPECT_THAT(Texts(result.streams()).at(2), "delivered");
    EXPECT_THAT(result.bodies("originals"), ElementsAre("a b c d e f"));
    EXPECT_THAT(topology.feedText("g").bodies("delivered"), ElementsAre("g0."));
  }
}

TEST(Split, GivesTheSameItemsAtAOneByteEndByEitherPath) {
  std::mt19937 random(20270104);  // NOLINT(bugprone-random-generator-seed)
  constexpr std::string_view kParts[] = {
      ";", ";", "a", "é", "\xEF\xBB\xBF", "twenty letters long."};
  int failures = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (size_t count = random() % 60; count > 0; --count) text += kParts[random() % 6];
    SplitOptions options{.end = {random() % 8 == 0 ? "\xA9" : ";"},
                         .offHead = static_cast<int32_t>(random() % 3) - 1,
                         .offTail = static_cast<int32_t>(random() % 4) - 1,
                         .textMode = static_cast<int>(random() % 2)};
    if (round % 2 == 0) options.mostItemBytes.bytes = 1 + random() % (text.size() + 2);
    const Texts fast = selected(*makeSplitSelector(options), textWith(text));
    // Any limit on the count leaves it to the general path.
    options.mostItems = INT64_MAX;
    ASSERT_EQ(fast, selected(*makeSplitSelector(options), textWith(text))) << "round " << round;
    failures += isError(fast);
  }
  EXPECT_GT(failures, 250);
  EXPECT_LT(failures, 2500);
}

TEST(Split, GivesTheSameItemsInPiecesAsWhole) {
  std::mt19937 random(20270104);  // NOLINT(bugprone-random-generator-seed)
  const auto someOf = [&](size_t most) {
    constexpr std::string_view kParts[] = {"a", "a", "b", "b", "c", "é", "\xEF\xBB\xBF"};
    std::string text;
    for (size_t count = random() % (most + 1); count > 0; --count) text += kParts[random() % 7];
    return text;
  };
  size_t items = 0;
  for (int round = 0; round < 20000 && !HasFailure(); ++round) {
    const SplitOptions options{.start = {someOf(2)},
                               .end = {someOf(3)},
                               .offHead = static_cast<int32_t>(random() % 2),
                               .offTail = static_cast<int32_t>(random() % 3),
                               .textMode = static_cast<int>(random() % 2),
                               .mostItems = random() % 4 == 0 ? 2 : 0};
    const std::unique_ptr<Selector> split = makeSplitSelector(options);
    const std::string text = someOf(80);
    const Texts whole = selected(*split, textWith(text));
    EXPECT_EQ(streamed(**split->stream({}), text, random), whole)
        << "round " << round << ": " << split->describe() << " in " << text;
    items += whole.size();
  }
  EXPECT_GT(items, 40000U);
}

}  // namespace
}  // namespace millrace::test
