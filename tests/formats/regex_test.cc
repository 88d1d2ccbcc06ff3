#include "formats/regex/regex.h"

#include <gmock/gmock.h>

#include <random>

#include "formats/regex/regex_set.h"

namespace millrace {
namespace {

using testing::HasSubstr;
using Texts = std::vector<std::string>;

Texts matchesOf(std::string_view pattern, std::string_view text, size_t group = 0) {
  const Regex regex = *Regex::parse(pattern);
  Texts found;
  for (RegexMatches matches(regex, text, group); matches.next();) {
    found.emplace_back(matches.group(group));
  }
  return found;
}

TEST(Regex, KeepsPerlsMeanings) {
  const struct {
    std::string_view pattern;
    std::string_view text;
    bool found;
  } cases[] = {
      {"rde", "order", true},
      {"^order$", "order\n", true},
      {"^order$", "order\n\n", false},
      {"^order$", "Order", false},
      {"^or+der$", "order\n", true},
      {R"(^order\z)", "order\n", false},
      {R"(^order\Z)", "order\n", true},
      {"^b", "a\nb", false},
      {"a$", "a\nb", false},
      {"(?m)^b$", "a\nb\nc", true},
      {".", "\n", false},
      {".", "", false},
      {".*", "", true},
      {"a.b", "a\nb", false},
      {"(?s)a.b", "a\nb", true},
      {"^.$", "水", true},
      {R"(^\w+$)", "Malmö_水9", true},
      {R"(^[\w-]+$)", "é-è", true},
      {R"(\W)", "é", false},
      {R"([\W])", "é€", true},
      {"(?i)^ÉTÉ$", "été", true},
      {"(?x) a b # comment\n c", "abc", true},
      {"a(?#note)b", "ab", true},
      {R"(\Qa.b\E)", "axb", false},
      {R"(\Qa.b\E)", "a.b", true},
      {R"(\u00e9\h\e\cA)", "é \x1b\x01", true},
      {R"(a\Rb)", "a\r\nb", true},
      {"[]$]", "$", true},
      {"[[:digit:]]$", "a1\n", true},
      {"^(?<year>[0-9]{4})", "2027", true},
      {"^ab?c", "ac", true},
      {"^ab|c", "c", true},
      {R"(^a\.b$)", "axb", false},
  };
  for (const auto& [pattern, text, found] : cases) {
    const Result<Regex> regex = Regex::parse(pattern);
    ASSERT_TRUE(regex) << regex.error().message;
    EXPECT_EQ(regex->search(text), found) << pattern << " in " << text;
  }
}

TEST(Regex, RefusesWhatItCannotDoWithARewrite) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"a(?=b)", "(a)b for a(?=b)"},
      {"^(?!test)", "XJMSPropertyGroup"},
      {"(?<=a)b", "a(b) for (?<=a)b"},
      {"(?<!a)b", "(?:^|[^a])b"},
      {R"((a)\1)", "back-reference"},
      {R"((?<q>a)\k<q>)", "back-reference"},
      {"(?>a+)", "atomic group"},
      {"a++", "possessive"},
      {"[a-z&&[^m]]", "intersecting"},
      {R"(a\Kb)", "\\K is not supported"},
      {R"(a\C)", "cut a character"},
      {"(a(?R))", "recursion"},
      {"(?U)a", "flag U"},
      {"(a", "missing )"},
      {"[a", "missing ]"},
      {"a{2}+", "bad repetition"},
      {"a\\", "trailing \\"},
  };
  for (const auto& [pattern, advice] : cases) {
    const Result<Regex> regex = Regex::parse(pattern);
    ASSERT_FALSE(regex) << pattern;
    EXPECT_THAT(regex.error().message, testing::AllOf(HasSubstr(pattern), HasSubstr(advice)));
  }
}

TEST(Regex, FindsEachMatchAndLeavesTheFinalNewlineOut) {
  EXPECT_EQ(matchesOf("[^;]+;?", "a;b;c"), (Texts{"a;", "b;", "c"}));
  EXPECT_EQ(matchesOf("x*", "éx"), (Texts{"", "x", ""}));
  EXPECT_EQ(matchesOf("[a-z]+$", "ab cd\n"), Texts{"cd"});
  EXPECT_EQ(matchesOf("(a$|b)(c?)", "bc a\n", 1), (Texts{"b", "a"}));
  EXPECT_EQ(matchesOf("(a$|b)(c?)", "bc a\n", 2), (Texts{"c", ""}));
}

TEST(Regex, MatchesALongTextWithoutBacktracking) {
  const std::string letters(200'000, 'a');
  EXPECT_EQ(matchesOf("k=(.*)", "k=" + letters, 1), Texts{letters});
  EXPECT_FALSE(Regex::parse("^(a+)+b")->search(letters));
}

TEST(Regex, QuotedTextMatchesOnlyItself) {
  const std::string literal("a.*[b]\\ #$^(é\n\0", 16);
  std::string pattern = "(?x)^";
  appendRegexQuoted(pattern, literal);
  EXPECT_TRUE(Regex::parse(pattern)->matchesWhole(literal));
  EXPECT_FALSE(Regex::parse(pattern)->search("ab" + literal.substr(2)));
}

std::string randomText(std::mt19937& random, const Texts& pieces, unsigned most) {
  std::string text;
  for (unsigned count = random() % (most + 1); count > 0; --count) {
    text += pieces[random() % pieces.size()];
  }
  return text;
}

// A group around a pattern turns off the shortcuts for literals and prefixes.
TEST(Regex, ShortcutsAndSetsAgreeWithTheEngine) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): repeatable on purpose.
  for (int round = 0; round < 300; ++round) {
    std::vector<Regex> regexes;
    while (regexes.size() < 5) {
      const std::string pattern =
          randomText(random, {"^"}, 1) +
          randomText(random, {"a", "b", "é", "a", "\\.", ".", "?", "*", "|", "\\w", "\\W"}, 3) +
          randomText(random, {"$"}, 1);
      if (const Result<Regex> regex = Regex::parse(pattern)) regexes.push_back(*regex);
    }
    std::vector<const Regex*> pointers(regexes.size());
    for (size_t i = 0; i < regexes.size(); ++i) pointers[i] = &regexes[i];
    RegexSet set(pointers);
    for (int sample = 0; sample < 8; ++sample) {
      const std::string text = randomText(random, {"a", "b", "é", ".", "\n"}, 4);
      const std::vector<int> candidates = set.candidates(text);
      for (size_t i = 0; i < regexes.size(); ++i) {
        const std::string& pattern = regexes[i].pattern();
        const Texts expected = matchesOf("(?:" + pattern + ")", text);
        SCOPED_TRACE(pattern + " in " + testing::PrintToString(text));
        ASSERT_EQ(regexes[i].search(text), !expected.empty());
        ASSERT_EQ(matchesOf(pattern, text), expected);
        ASSERT_TRUE(expected.empty() || std::ranges::count(candidates, i) == 1);
      }
    }
  }
}

}  // namespace
}  // namespace millrace
