#include "formats/json/json_path.h"

#include <gmock/gmock.h>

#include "formats/expression/evaluate.h"
#include "tests/support/selected.h"

namespace millrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kShop = R"({"b": [{"t": "x", "p": 8, "k": "n"},
  {"t": "y", "p": 12.50, "k": "y"}, {"t": "z", "p": 20, "k": "y' || 'y"}],
  "s": "caf\u00e9 \"\ud83d\ude42\"", "n": 12345678901234567890.10, "z": null,
  "l": [1e3, null, [true], ""], "o": {"a b": {}}})";

Texts itemsOf(std::string_view path, const Message& message) {
  const Result<JsonPath> parsed = JsonPath::parse(path);
  return parsed ? selected(*parsed, message) : Texts{"refused: " + parsed.error().message};
}

struct Case {
  std::string_view path;
  Texts items;
  std::string variable;
};

void expectAll(std::initializer_list<Case> cases) {
  for (const auto& [path, items, variable] : cases) {
    EXPECT_EQ(itemsOf(path, textWith(kShop, {{"v", variable}})), items) << path << " " << variable;
  }
}

TEST(JsonPath, FollowsQBrokersDialect) {
  expectAll({{".", {std::string(kShop)}},
             {"s", {"café \"🙂\""}},
             {"n", {"12345678901234567890.10"}},
             {"l", {"1e3", "", "[true]", ""}},
             {"o.a b", {"{}"}},
             {".b..[0]t.", {"x"}},
             {"b[-1].t", {"z"}},
             {"b[1+1].t", {"z"}},
             {"b[#{p} > 10].p", {"12.50"}},
             {"b[(#{p} > 15) && ('#{k}' != 'y')].t", {"z"}},
             {"b['#{t}' =~ '[y-z]'].t", {"y"}},
             {"b[#{absent} > 1]", {}},
             {"z", {}},
             {"absent.more", {}},
             {"b[3]", {}},
             {"s.below", {}}});
}

TEST(JsonPath, FollowsTheStandardAfterADollar) {
  expectAll({{"$.l", {R"([1e3, null, [true], ""])"}},
             {"$.z", {"null"}},
             {"$.b[*].t", {"x", "y", "z"}},
             {"$..p", {"8", "12.50", "20"}},
             {"$.b[::-2].t", {"z", "x"}},
             {"$.b[0,0,-1].t", {"x", "x", "z"}},
             {"$['o']['a b']", {"{}"}},
             {"$.b[?@.p == 12.5 || !(@.p < 20)].t", {"y", "z"}},
             {"$.b[?match(@.k, 'y.+') && length(@) == count($.b[*])].t", {"z"}},
             {"$.b.t", {}}});
}

TEST(JsonPath, MatchesVariablesAsText) {
  expectAll({{"##v##[0].t", {"x"}, "b"},
             {"##v##", {}, "b[0].t"},
             {"b[##v##].t", {"y"}, "1"},
             {"b['#{k}' == '##v##'].t", {"z"}, "y' || 'y"},
             {"b[#{p} > ##v##].t", {"z"}, "13"},
             {"b['#{t}' =~ '##v##'].t", {}, "."},
             {"$.##v##[0].t", {"x"}, "b"},
             {"$['##v##']", {}, "b','s"},
             {"$.b[##v##:].t", {"z"}, "2"},
             {"$.b[?@.k == '##v##'].t", {"z"}, "y' || 'y"},
             {"$.b[?@.p == ##v##].t", {"x"}, "8"},
             {"$.b[?search(@.t, '##v##')].t", {}, "."}});
}

TEST(JsonPath, TakesAnItemForTheWholeDocumentThoughItSharesItsSourcesParse) {
  const Message source = textWith(kShop);
  Selection selection;
  ASSERT_TRUE(JsonPath::parse("b")->select(source, source, selection));
  selection.share(source.body());
  std::vector<Message> items(selection.size());
  for (size_t i = 0; i < items.size(); ++i) selection.fill(items[i], i, BodyType::kText);
  selection.clear();
  std::string scratch;
  for (const std::string_view path : {"t", "$..t", "$[?@ == $.t]"}) {
    std::string values;
    for (const Message& item : items) values += **JsonPath::parse(path)->value(item, item, scratch);
    EXPECT_EQ(values, "xyz") << path;
  }
  EXPECT_NE(items[0].parsed<ParsedPart>(), nullptr);
}

TEST(JsonPath, NamesWhatIsWrong) {
  const struct {
    std::string path;
    std::string body;
    std::string_view problem;
  } cases[] = {
      {"b[*]", "{}", "begin the path with $"},
      {"b[0:2]", "{}", "refused"},
      {"b[0", "{}", "expected ]"},
      {"$.a b", "{}", "refused"},
      {"$[?@.* == 1]", "{}", "single value"},
      {"$[?" + repeated("(", 300), "{}", "nests more than 200"},
      {"b.t", R"({"b": []})", "meets an array"},
      {"[0]", "{}", "meets an object"},
      {"a", "7", "neither an object nor an array"},
      {"a", "{\"é\": 1,\n \"é\": x}", "line 2, column 7"},
      {"a", R"({"a": 1e400})", "Number too big"},
      {"a", "{} {}", "line 1, column 4"},
      {"a", std::string("{}\0", 3), "NUL"},

      {"a", R"({"a": "\udc00"})", "surrogate"},
      {"$", repeated("[", 1025) + repeated("]", 1025), "limit of 1024 levels"},
      {"$..*..*..*", repeated("[", 1000) + repeated("]", 1000),
       "twice the limit of 10000000 items"},
  };
  for (const auto& [path, body, problem] : cases) {
    EXPECT_THAT(itemsOf(path, textWith(body)), ElementsAre(HasSubstr(problem))) << path;
  }
  EXPECT_THAT(itemsOf("a", Message(Bytes::literal("{\"a\": \"\xFF\"}"), BodyType::kBytes)),
              ElementsAre(HasSubstr("not UTF-8")));
}

TEST(JsonPath, ReadsWhatUsersSave) {
  EXPECT_THAT(itemsOf("a", textWith("\xEF\xBB\xBF\r\n{\"a\":\r\n1}\r\n")), ElementsAre("1"));
  EXPECT_THAT(itemsOf("a", textWith(R"({"a": 1, "\u0061": 2})")), ElementsAre("2"));
  EXPECT_THAT(itemsOf("a", textWith(" \r\n")), ElementsAre());
  const std::string deepest = repeated("[", 1024) + repeated("]", 1024);
  EXPECT_THAT(itemsOf("$", textWith(deepest)), ElementsAre(deepest));
}

TEST(Expression, CalculatesAsQBrokerDoes) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"(4 + 2) * 3", "18"}, {"7 / 2", "3"},          {"7 / 2.0", "3.5"},
      {"-7 % 4", "-3"},      {"2 - 3 - 4", "-5"},     {"1e7 * 1", "1.0E7"},
      {"3 > 2", "1"},        {"'a' == 'b'", "0"},     {"3 > 2 ? 'y' : 'n'", "y"},
      {"'abc' =~ 'b'", "0"}, {"'abc' !~ 'a.*'", "0"}, {"(1 > 2) || (2 > 1)", "1"}};
  for (const auto& [text, value] : cases) {
    const Result<std::string> result = evaluateExpression(text);
    EXPECT_EQ(result ? *result : result.error().message, value) << text;
  }
}

TEST(Expression, NamesWhatIsWrong) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"1 / 0", "division by zero"},
      {"9223372036854775807 + 1", "64 bits"},
      {"'a' + 1", "expected a number"},
      {"1 2", "expected an operator"}};
  for (const auto& [text, problem] : cases) {
    const Result<std::string> result = evaluateExpression(text);
    EXPECT_THAT(result ? *result : result.error().message, HasSubstr(problem)) << text;
  }
}

}  // namespace
}  // namespace millrace::test
