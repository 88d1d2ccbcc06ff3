#include "formats/regex/run_pattern.h"

#include <gtest/gtest.h>

#include <random>
#include <span>

#include "formats/regex/regex.h"
#include "topology/base/text.h"

namespace millrace {
namespace {

using Answer = RunPattern::Answer;

std::string someOf(std::span<const std::string_view> parts, size_t most, std::mt19937& random) {
  std::string text;
  for (size_t left = random() % (most + 1); left > 0; --left)
    text += parts[random() % parts.size()];
  return text;
}

std::vector<std::pair<size_t, size_t>> placesOfMatches(const Regex& regex, std::string_view text) {
  std::vector<std::pair<size_t, size_t>> places;
  for (RegexMatches matches(regex, text); matches.next();) {
    places.emplace_back(matches.group().data() - text.data(), matches.group().size());
  }
  return places;
}

TEST(RunPattern, AnswersTheUsualPatternsWithoutTheEngine) {
  std::string_view match;
  EXPECT_EQ(RunPattern::parse(R"(\[id=\d+ [^\]]*\])").value().find("x [id=12 a b] y", match),
            Answer::kYes);
  EXPECT_EQ(match, "[id=12 a b]");
  const RunPattern late = RunPattern::parse(".*late.*").value();
  EXPECT_EQ(late.matchesWhole("too late now"), Answer::kYes);
  EXPECT_EQ(late.surrounded(), "late");
}

// A group around a pattern leaves it to RE2 alone.
TEST(RunPattern, AgreesWithTheEngineOnAnyBytes) {
  constexpr std::string_view kPatternParts[] = {
      "a",     "b",       "1",    ";",       "\\]",  "é",     "\n",     ".",     ".*",
      ".*",    ".+",      "\\d",  "\\d+",    "\\w+", "\\w*",  "[^;]*",  "[^;]+", "[^\\]]*",
      "[a-b]", "[a\\d]+", "[^é]", "[^\\w]*", "[]a]", "[a-]+", "[^a;]*", "[;-a]", "[^\\n]*",
      "*",     "+",       "?",    "|",       "$",    "^",     "\\s",    "\\.",   "{2}"};
  constexpr std::string_view kTextParts[] = {
      "a",      "a", "b", "1",  "12", ";", ";",    "]",    " ",
      "_",      "-", ".", "\n", "\r", "é", "\xff", "\xc3", "bbbbbbbbbbbbbbbbbbb",
      {"\0", 1}};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  int shortcuts = 0;
  for (int round = 0; round < 4000; ++round) {
    std::string pattern = someOf(kPatternParts, 4, random);
    if (round % 8 == 0) pattern.insert(0, ".*").append(".*");
    // A lone dot has a shape of its own, which takes any byte.
    if (pattern == "." || !RunPattern::parse(pattern)) continue;
    ++shortcuts;
    const Result<Regex> fast = Regex::parse(pattern);
    const Result<Regex> reference = Regex::parse("(?:" + pattern + ")");
    ASSERT_TRUE(fast && reference) << pattern;
    for (int count = 0; count < 60; ++count) {
      const std::string text = someOf(kTextParts, count % 2 == 0 ? 4 : 20, random);
      SCOPED_TRACE(testing::Message() << pattern << " on " << text);
      ASSERT_EQ(fast->search(text), reference->search(text));
      ASSERT_EQ(fast->matchesWhole(text), reference->matchesWhole(text));
      ASSERT_EQ(placesOfMatches(*fast, text), placesOfMatches(*reference, text));
    }
  }
  EXPECT_GT(shortcuts, 500);
}

// A text of each size fills its buffer, so that a sanitizer sees a read beyond it.
TEST(Needle, IsFoundAtEveryPlaceInATextOfEverySize) {
  for (const std::string& literal : {std::string("x"), "x" + std::string(20, '-') + "y"}) {
    const Regex contains = *Regex::parse(literal);
    const Regex surrounds = *Regex::parse(".*" + literal + ".*");
    const Needle needle(literal);
    for (size_t size = 0; size < 320; ++size) {
      const std::vector<char> blank(size, '-');
      ASSERT_FALSE(surrounds.matchesWhole({blank.data(), size})) << size;
      for (size_t at = 0; at + literal.size() <= size; ++at) {
        std::vector<char> bytes = blank;
        literal.copy(&bytes[at], literal.size());
        const std::string_view text(bytes.data(), size);
        ASSERT_EQ(needle.findIn(text), at) << size;
        ASSERT_TRUE(contains.search(text) && surrounds.matchesWhole(text)) << at << " of " << size;
        ASSERT_EQ(contains.matchesWhole(text), size == literal.size());
      }
    }
  }
}

TEST(RunPattern, FindsTextWhereTheStandardLibraryDoes) {
  constexpr std::string_view kParts[] = {"a", "a", "b", "\xff", "cccccccccccccccccccccccccccccc"};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 20'000; ++round) {
    const std::string text = someOf(kParts, round % 2 == 0 ? 8 : 120, random);
    const std::string literal = someOf(kParts, 5, random);
    ASSERT_EQ(Needle(literal).findIn(text), text.find(literal)) << literal << " in " << text;
  }
}

TEST(RunPattern, SeesAByteThatIsNotAsciiAtEveryPlace) {
  const RunPattern anything = RunPattern::parse(".*").value();
  for (size_t size = 1; size < 150; ++size) {
    std::string text(size, 'a');
    ASSERT_TRUE(isAscii(text));
    for (char& byte : text) {
      byte = '\xff';
      ASSERT_FALSE(isAscii(text) || isUtf8(text)) << text;
      ASSERT_EQ(anything.matchesWhole(text), Answer::kAskEngine) << text;
      byte = 'a';
    }
  }
}

}  // namespace
}  // namespace millrace
