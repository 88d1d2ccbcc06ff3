#include <gmock/gmock.h>

#include "tests/support/bolt_harness.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/selected.h"

namespace millrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string branchWith(std::string_view target, std::string_view conditions) {
  return "type: branch\n" + std::string(target) + "\nconditions: [" + std::string(conditions) + "]";
}

std::string routeOf(BoltHarness& bolt, const Message& message) {
  const FeedResult result = bolt.feed(message);
  EXPECT_EQ(result.outputs.size(), 1U);
  EXPECT_EQ(result.outputs.at(0).message.body(), message.body());
  return result.outputs.at(0).stream;
}

Message documentWith(const std::string& field) {
  return textWith("<doc><f>" + field + "</f></doc>");
}

TEST(Branch, MakesEachComparisonAndItsInverse) {
  const ScratchFolder folder;
  const std::string file = folder.write("data/a.txt", "a");
  const struct {
    std::string keys;
    Texts satisfying;
    Texts others;
  } cases[] = {
      {"type: empty", {"", "<g/>"}, {" ", "a"}},
      {"type: equals, value: 'R&D'", {"R&amp;D", "<![CDATA[R&]]><g>D</g>"}, {"r&amp;d", ""}},
      {"type: equals, value: ''", {""}, {"a"}},
      {"type: equalsIgnoreCase, value: Zürich.σ",
       {"ZÜRICH.Σ", "zürich.ς"},
       {"Zurich.σ", "Zürichxσ"}},
      {"type: regex, value: 'a|[0-9]+'", {"a", "12"}, {"a1", "12\n", ""}},
      {"type: exists", {file, folder.path(), "data"}, {"", file + "/x", repeated("x", 300)}},
      {"type: isFile", {file, "data/a.txt"}, {folder.path("data"), folder.path("absent")}},
      {"type: isDirectory", {folder.path("data/")}, {file}},
      {"type: isFile, value: " + file, {"anything"}, {}},
      {"type: isDirectory, value: " + file, {}, {folder.path()}},
  };
  for (const auto& [keys, satisfying, others] : cases) {
    for (const bool negated : {false, true}) {
      const std::string condition = "{event: hit, not: " + std::to_string(negated) + ", " + keys;
      SCOPED_TRACE(condition);
      BoltHarness bolt(branchWith("targetElement: /doc/f", condition + "}"), {folder.path()});
      for (const std::string& field : satisfying) {
        EXPECT_EQ(routeOf(bolt, documentWith(field)), negated ? "default" : "hit") << field;
      }
      for (const std::string& field : others) {
        EXPECT_EQ(routeOf(bolt, documentWith(field)), negated ? "hit" : "default") << field;
      }
      EXPECT_EQ(routeOf(bolt, textWith("<doc/>")), "default");
    }
  }
}

TEST(Branch, TellsWhetherTheTargetExists) {
  BoltHarness bolt(branchWith("targetElement: /doc/@a",
                              "{type: targetExists, event: there},"
                              "{type: targetExists, not: true, event: no}"));
  EXPECT_EQ(routeOf(bolt, textWith("<doc a=''/>")), "there");
  EXPECT_EQ(routeOf(bolt, textWith("<doc/>")), "no");
  EXPECT_EQ(bolt.ruleCount("there", "hit"), 1U);
}

TEST(Branch, TestsAnyKindOfField) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"JSONPath: a.b", R"({"body": "{\"a\": {\"b\": 7}}"})"},
      {"JSONPath: $..b", R"({"body": "[{\"b\": \"\\u0037\"}, {\"b\": 8}]"})"},
      {"property: n", R"({"properties": {"n": 7}, "body": "not read"})"},
      {"property: JMSPriority", R"({"headers": {"JMSPriority": 7}})"},
      {"targetElement: count(//i) + 5", R"({"body": "<r><i/><i/></r>"})"},
      {"targetElement: /p:r\nNamespaces: {p: 'urn:p'}", R"({"body": "<r xmlns='urn:p'>7</r>"})"},
      {"targetElement: /r/##n##", R"({"properties": {"n": "b"}, "body": "<r><a/><b>7</b></r>"})"},
      {"targetElement: //JMSPriority\ndocument: mq_header", R"({"headers": {"JMSPriority": 7}})"},
      {"JSONPath: a\ndocument: extra", R"({"properties": {"extra": "{\"a\": 7}"}})"},
  };
  for (const auto& [target, line] : cases) {
    BoltHarness bolt(branchWith(target, "{type: equals, value: 7, event: seven}"));
    EXPECT_THAT(bolt.feedJsonLine(line).streams(), ElementsAre("seven")) << target;
  }
}

TEST(Branch, SendsWhatItCannotReadToOnError) {
  const ScratchFolder folder;
  const struct {
    std::string_view target;
    std::string body;
    std::string_view problem;
  } cases[] = {
      {"targetElement: /doc", "<doc>a</doc><cut", "line 1, column 13"},
      {"targetElement: /doc\nCheckNameSpace: true", "<doc p:a=''/>", "prefix p"},
      {"JSONPath: a", "", "empty"},
      {"JSONPath: a", "{\"a\": 1", "line 1, column 8"},
      {"property: body", folder.write("outside.txt", ""), "--file-root"},
  };
  for (const auto& [target, body, problem] : cases) {
    BoltHarness bolt(branchWith(target, "{type: exists, not: true, event: hit}"),
                     {folder.path("root")});
    const FeedResult result = bolt.feedText(body);
    ASSERT_THAT(result.streams(), ElementsAre("onError")) << body;
    EXPECT_THAT(result.outputs[0].message.headers().failure.str(), HasSubstr(problem));
  }
}

TEST(Branch, ReadsAFieldOnlyIfNoEarlierConditionIsSatisfied) {
  BoltHarness bolt(branchWith("property: a",
                              "{type: equals, value: 1, event: first},"
                              "{type: targetExists, XPath: /x, event: second},"
                              "{type: targetExists, event: third}"));
  EXPECT_EQ(routeOf(bolt, textWith("not XML", {{"a", "1"}})), "first");
  EXPECT_EQ(routeOf(bolt, textWith("not XML", {{"a", "2"}})), "onError");
  EXPECT_EQ(routeOf(bolt, textWith("<x/>", {{"a", "2"}})), "second");
  EXPECT_EQ(routeOf(bolt, textWith("<y/>", {{"a", "2"}})), "third");
}

// A branch of one condition uses no index, so a row of those gives the right answer for many.
TEST(Branch, TakesTheFirstOfManyConditions) {
  std::mt19937 random(20270104);  // NOLINT(bugprone-random-generator-seed)
  const auto word = [&] { return std::string{"abAB"[random() % 4], "abc"[random() % 3]}; };
  std::vector<std::unique_ptr<BoltHarness>> singles;
  std::string conditions;
  for (int i = 0; i < 36; ++i) {
    const std::string types[] = {"equals", "equalsIgnoreCase", "regex"};
    const std::string condition = "{event: e" + std::to_string(i) +
                                  ", property: " + "pq"[random() % 2] + ", type: " + types[i % 3] +
                                  ", value: '" + word() + (i % 3 == 2 ? "?" : "") +
                                  (i == 30 ? "', not: true}" : "'}");
    singles.push_back(std::make_unique<BoltHarness>(branchWith("", condition)));
    conditions += condition + ",";
  }
  BoltHarness all(branchWith("", conditions));
  for (int round = 0; round < 200; ++round) {
    const Message message =
        textWith("", {{"p", word().substr(0, 1 + random() % 2)}, {round % 4 ? "q" : "r", word()}});
    std::string expected = "default";
    for (size_t i = 0; i < singles.size() && expected == "default"; ++i) {
      expected = routeOf(*singles[i], message);
    }
    ASSERT_EQ(routeOf(all, message), expected) << "round " << round;
  }
}

TEST(Branch, ExplainsEachConditionThatItTried) {
  BoltHarness bolt(branchWith("targetElement: /doc/f",
                              "{type: empty, property: p, event: a},"
                              "{type: regex, value: x+, event: b},"
                              "{type: empty, event: c}"));
  EXPECT_THAT(
      bolt.feed(documentWith("xx")).explanation,
      ElementsAre(
          HasSubstr("condition 1 (empty) did not match: the property p does not exist"),
          HasSubstr("(regex \"x+\") matched, so it goes to b: the XPath /doc/f is \"xx\"")));
}

TEST(Branch, NamesMistakesAtLoad) {
  const struct {
    std::string_view target;
    std::string_view condition;
    std::string_view problem;
  } cases[] = {
      {"property: p", "{event: e}", "\"type\" is missing"},
      {"property: p", "{type: empty}", "\"event\" is missing"},
      {"property: p", "{type: equal, event: e}", "did you mean \"equals\""},
      {"property: p", "{type: equals, event: e}", "\"value\" is missing"},
      {"property: p", "{type: regex, value: '(a', event: e}", "bad regex \"(a\""},
      {"property: p", "{type: empty, XPath: '/a[', event: e}", "the XPath \"/a[\""},
      {"targetElement: /p:a", "{type: empty, event: e}", "Namespaces"},
      {"JSONPath: $a", "{type: empty, event: e}", "the JSONPath \"$a\""},
      {"property: p\nJSONPath: a", "{type: empty, event: e}", "only one of"},
      {"", "{type: empty, event: e}", "no field to test"},
      {"targetElement: ''", "{type: empty, event: e}", "no field to test"},
      {"", "{type: empty, property: '', event: e}", "no field to test"},
  };
  for (const auto& [target, condition, problem] : cases) {
    EXPECT_THAT(problemsOf(branchWith(target, condition)), HasSubstr(problem)) << condition;
  }
}

}  // namespace
}  // namespace millrace::test
