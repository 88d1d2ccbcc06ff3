#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "bolts/rules/rule_index.h"
#include "tests/support/bolt_harness.h"
#include "tests/support/process.h"
#include "topology/api/registry.h"
#include "topology/config/document.h"

namespace millrace::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string node(std::string_view rulesets, std::string_view rest = "") {
  return fmt::format("type: action\nRuleset: [{}]\n{}", rulesets, rest);
}

Setting settingOf(const std::string& text, Problems& problems) {
  return *parseSettings({std::make_shared<SourceFile>(), text}, problems);
}

TEST(Rulesets, FiltersTakeAndLeaveOut) {
  constexpr std::string_view kMessage =
      R"({"headers":{"JMSType":"order"},"properties":{"region":"eu","n":15,"x":2.5,"blank":""},)"
      R"("body":"red fox"})";
  const std::pair<std::string_view, bool> cases[] = {
      {"JMSPropertyGroup: []", true},
      {"JMSPropertyGroup: [{}]", true},
      {"JMSPropertyGroup: [{JMSType: ^order$, region: e}]", true},
      {"JMSPropertyGroup: [{JMSType: ^order$, region: us}]", false},
      {"JMSPropertyGroup: [{region: us}, {region: eu}]", true},
      {"JMSPropertyGroup: [{Region: eu}]", false},
      {"JMSPropertyGroup: [{absent: '.*'}]", false},
      {"JMSPropertyGroup: [{JMSCorrelationID: '.*'}]", false},
      {"JMSPropertyGroup: [{blank: '^$', JMSPriority: ^4$, body: fox}]", true},
      {"JMSPropertyGroup: [{n: ['(,5]', '[10,20)']}]", true},
      {"JMSPropertyGroup: [{n: ['(15,)']}]", false},
      {"JMSPropertyGroup: [{x: ['[2,3]']}]", false},
      {"JMSPropertyGroup: [{x: ['[2.0,3]']}]", true},
      {"XJMSPropertyGroup: [{region: eu, absent: .}]", true},
      {"XJMSPropertyGroup: [{absent: .}, {region: eu}]", false},
      {"XJMSPropertyGroup: [{}]", false},
      {"PatternGroup: [{Pattern: [red, fox]}]", true},
      {"PatternGroup: [{Pattern: [red, dog]}]", false},
      {"PatternGroup: [{Pattern: [dog]}, {Pattern: fox}]", true},
      {"XPatternGroup: [{Pattern: [red, dog]}]", true},
      {"JMSPropertyGroup: [{region: eu}], XPatternGroup: [{Pattern: [red]}]", false},
  };
  for (const auto& [filter, taken] : cases) {
    BoltHarness bolt(node(fmt::format("{{Name: r, {}}}", filter)));
    EXPECT_EQ(bolt.feedJsonLine(kMessage).on("nohit").size(), taken ? 0 : 1) << filter;
  }
}

TEST(Rulesets, TheFirstHitWinsAndIsCountedAndExplained) {
  BoltHarness bolt(node(R"(
      {Name: eu, JMSPropertyGroup: [{region: ^eu$}], XPatternGroup: [{Pattern: test}]},
      {Name: any, JMSPropertyGroup: [{region: .}], MessageType: jms_map})"));
  bolt.feedJsonLine(R"({"properties":{"region":"eu"}})");
  EXPECT_THAT(bolt.feedJsonLine(R"({"properties":{"region":"eu"},"body":"test"})").explanation,
              ElementsAre(HasSubstr("XPatternGroup: the body matches /test/"),
                          HasSubstr("\"any\" matched"), HasSubstr("converted it to jms_map")));
  EXPECT_THAT(
      bolt.feedJsonLine(R"({"properties":{"region":"us"},"body":"{\"a\":[]}"})").explanation,
      ElementsAre(HasSubstr("region \"us\" does not match /^eu$/"), HasSubstr("\"any\" matched"),
                  HasSubstr("failed: cannot convert")));
  EXPECT_THAT(bolt.feedText("").explanation,
              ElementsAre(HasSubstr("region is not set"), HasSubstr("region is not set"),
                          HasSubstr("goes to nohit")));
  EXPECT_EQ(bolt.ruleCount("eu", "hit"), 1);
  EXPECT_EQ(bolt.ruleCount("any", "hit"), 2);
  EXPECT_EQ(bolt.ruleCount("any", "emitted"), 1);
  EXPECT_EQ(bolt.ruleCount("any", "failed"), 1);
  EXPECT_EQ(bolt.ruleCount("nohit", "hit"), 1);
}

TEST(Rulesets, OutlinksGoByPositionAndPreferredOnesByName) {
  BoltHarness bolt(node(R"(
      {Name: a, JMSPropertyGroup: [{body: ^exact}], PreferredOutLink: REST},
      {Name: b, JMSPropertyGroup: [{body: ^case}], PreferredOutLink: EXTRA, MessageType: jms_map},
      {Name: c, JMSPropertyGroup: [{body: ^unknown}], PreferredOutLink: elsewhere},
      held)",
                        R"(held: {Name: d, JMSPropertyGroup: [{body: a}], MessageType: jms_map}
OutLink: [bypass, {Name: done}, rest, rest, extra, REST])"));
  EXPECT_THAT(bolt.feedText("exact").streams(), ElementsAre("REST"));
  EXPECT_THAT(bolt.feedText("case").bodies("extra"), ElementsAre("case"));
  EXPECT_THAT(bolt.feedText("unknown").streams(), ElementsAre("rest"));
  EXPECT_THAT(bolt.feedText("a").streams(), ElementsAre("done", "bypass"));
  EXPECT_THAT(bolt.feedText(R"({"a":{}})").streams(), ElementsAre("rest"));
  EXPECT_THAT(bolt.feedText("x").streams(), ElementsAre("rest"));
}

TEST(Rulesets, CapacityAndPartitionBoundEachQueue) {
  const auto capacities = [](std::string_view keys) {
    Problems problems;
    const Setting config = settingOf(fmt::format("Ruleset: [{{Name: r}}]\n{}", keys), problems);
    const auto bolt = findComponentType(ComponentKind::kBolt, "action")->make();
    Keys declared;
    Declaration declaration;
    bolt->describe(declared);
    declared.read(config, problems);
    bolt->prepare(Given(config, declared, problems), declaration);
    EXPECT_EQ(problems.describe(), "");
    std::vector<uint32_t> all;
    all.reserve(declaration.streams.size());
    for (const StreamDeclaration& stream : declaration.streams) all.push_back(stream.capacity);
    return all;
  };
  EXPECT_THAT(capacities(""), ElementsAre(0, 0, 0, 0));
  EXPECT_THAT(capacities("Capacity: 32\nOutLink: [{Name: a, Partition: '8,24'}, "
                         "{Name: b, Capacity: 48, Partition: '0,0'}, {Name: c, Partition: 5}, d]"),
              ElementsAre(24, 48, 1, 32));
}

TEST(Rulesets, MistakesAreNamedAtLoad) {
  const std::pair<std::string, std::string_view> cases[] = {
      {node("{}"), "\"Name\" is missing"},
      {node("{Name: r, JMSPropertyGroup: [{a: '(x'}]}"), "JMSPropertyGroup"},
      {node("{Name: r, JMSPropertyGroup: [{a: '(?=x)'}]}"), "look-ahead"},
      {node("{Name: r, JMSPropertyGroup: [{a: [10-20]}]}"), "write it as [10,20)"},
      {node("{Name: r, PatternGroup: [x]}"), R"(expected {"Pattern")"},
      {node("{Name: r, JMSPropertyGrup: []}"), "did you mean \"JMSPropertyGroup\""},
      {node("absent"), "no key \"absent\" beside Ruleset"},
      {node("{Name: r}, {Name: r}"), "also called \"r\""},
      {node("{Name: r, PreferredOutLink: bypas}"), "did you mean \"bypass\""},
      {node("{Name: r}", "OutLink: [a, b, c]"), "needs four"},
      {node("{Name: r}", "Capacity: 8\nOutLink: [{Name: a, Partition: '4,5'}, b, c, d]"),
       "does not fit in a Capacity of 8"},
      {node("{Name: r}", "OutLink: [{Name: a, Partition: half}, b, c, d]"), "offset,length"},
      {R"({"ClassName": "org.qbroker.node.SortNode"})", "is not a node that Millrace runs"},
  };
  for (const auto& [definition, problem] : cases) {
    EXPECT_THAT(problemsOf(definition), HasSubstr(problem)) << definition;
  }
}

TEST(Rulesets, AQBrokerFileMayHaveKeysThatAreNearNoKnownOne) {
  const auto withKey = [](std::string_view key) {
    return fmt::format(R"({{"ClassName": "org.qbroker.node.ActionNode", "WaitTime": "50",
                           "Ruleset": [{{"Name": "r", "{}": "1"}}]}})",
                       key);
  };
  EXPECT_THAT(problemsOf(withKey("Owner")), HasSubstr("ignored"));
  EXPECT_THAT(BoltHarness(withKey("Owner")).feedText("x").bodies("done"), ElementsAre("x"));
  EXPECT_ANY_THROW(BoltHarness(withKey("DisplayMsk")));
}

TEST(Rulesets, DisplayMasksChooseWhatIsLogged) {
  const auto logged = [](std::string_view rule, std::string_view rest = "") {
    const ScratchFolder folder;
    const std::string file = folder.write(
        "node.yaml",
        node(fmt::format("{{Name: r, FormatterArgument: [{{FieldName: a, Template: new}}], {}}}",
                         rule),
             rest));
    return runMillrace({"try", file}, {.input = R"({"headers":{"JMSType":"t"},"properties":)"
                                                R"({"a":"old","b":"2"},"body":"x\u001b\ny"})"})
        .err;
  };
  EXPECT_EQ(logged(""), "");
  EXPECT_THAT(logged("", "DisplayMask: 4101"),
              AllOf(HasSubstr(R"(received JMSType="t" size=4 body="x\u001B\ny")"),
                    Not(HasSubstr("escalated"))));
  EXPECT_THAT(logged("DisplayMask: 4, StringProperty: {a: ''}"),
              HasSubstr(R"(ruleset 1 "r" escalated a="new" size=4)"));
  EXPECT_THAT(logged("DisplayMask: -1", "DisplayMask: 4\nStringProperty: {b: ''}"),
              HasSubstr(R"(escalated b="2" size=4)"));
  EXPECT_THAT(logged("EsclationMask: 64"), HasSubstr(R"(escalated a="new" b="2")"));
  EXPECT_THAT(logged("", "Debug: 1"), HasSubstr(R"(ruleset 0 "nohit" goes to nohit)"));
}

class RandomRules {
 public:
  explicit RandomRules(unsigned seed) : random_(seed) {}

  std::string filter() {
    std::string text = "JMSPropertyGroup: " + several(2, [&] { return propertyMap(); });
    if (random_() % 4 == 0) text += "\nXJMSPropertyGroup: [" + propertyMap() + "]";
    for (const std::string_view key : {"PatternGroup", "XPatternGroup"}) {
      if (random_() % 4 != 0) continue;
      text +=
          fmt::format("\n{}: {}", key, several(2, [&] { return "{Pattern: " + regex() + "}"; }));
    }
    return text;
  }

  Message message() {
    Message made(Bytes::copy(value()));
    for (int i = 0; i < 5; ++i) EXPECT_TRUE(Field(name()).set(made, Value::string(value())));
    if (random_() % 2 == 0) made.setProperty(Bytes::literal("p1"), Value::integer(random_() % 30));
    return made;
  }

 private:
  std::string oneOf(std::initializer_list<std::string_view> texts) {
    return std::string(texts.begin()[random_() % texts.size()]);
  }
  std::string several(unsigned most, const std::function<std::string()>& make) {
    std::vector<std::string> items(random_() % 20 == 0 ? 0 : 1 + random_() % most);
    std::ranges::generate(items, make);
    return fmt::format("[{}]", fmt::join(items, ", "));
  }
  std::string name() {
    return oneOf({"JMSType", "body", "p1", "p1", "p2", "p3", "p4", "p5", "p6", "p7"});
  }
  std::string word() { return oneOf({"a", "ab", "abc", "b", "é", "10", "20", "15.5", "+10"}); }
  std::string value() { return word() + oneOf({"", "", "", "\n", "c", " "}); }
  std::string regex() {
    std::string pattern = oneOf({"^", "^", "", "(?i)^"});
    appendRegexQuoted(pattern, word());
    return "'" + pattern + oneOf({"$", "$", "", "?c", "\\w$", "|b", "\\W"}) + "'";
  }
  std::string propertyMap() {
    const auto test = [&] {
      return random_() % 4 == 0 ? oneOf({"['[10,20)']", "['(10,20]', '(,3]']", "['[15.0,)']"})
                                : regex();
    };
    const std::string first = name();
    const std::string second = name();
    const std::string both = first == second ? "" : ", " + second + ": " + test();
    return "{" + first + ": " + test() + (random_() % 2 == 0 ? both : "") + "}";
  }

  std::mt19937 random_;
};

TEST(RuleIndex, AgreesWithTryingEachRuleInTurn) {
  size_t hits = 0;
  size_t misses = 0;
  for (unsigned seed = 0; seed < 120; ++seed) {
    RandomRules random(seed);
    std::vector<Filter> filters(1 + seed % 40);
    std::vector<const Filter*> pointers;
    for (Filter& filter : filters) {
      Problems problems;
      ValueType<Filter>::read(settingOf(random.filter(), problems), filter, problems);
      ASSERT_EQ(problems.describe(), "");
      pointers.push_back(&filter);
    }
    RuleIndex index(pointers);
    for (int sample = 0; sample < 100; ++sample) {
      const Message message = random.message();
      std::string scratch;
      size_t first = 0;
      while (first < filters.size() && !filters[first].matches(message, scratch)) ++first;
      ASSERT_EQ(index.firstMatch(message), first) << "seed " << seed << ", sample " << sample;
      ++(first < filters.size() ? hits : misses);
    }
  }
  EXPECT_GT(hits, 1000);
  EXPECT_GT(misses, 1000);
}

}  // namespace
}  // namespace millrace::test
