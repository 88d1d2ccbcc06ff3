#include "formats/regex/regex_set.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace millrace {
namespace {

TEST(RegexSet, OffersEveryRegexThatMatchesAndFewOthers) {
  std::mt19937 random(20270104);  // NOLINT(bugprone-random-generator-seed)
  const auto word = [&](size_t size) {
    std::string text;
    while (text.size() < size) text += "abc"[random() % 3];
    return text;
  };
  constexpr std::string_view kEndings[] = {"",  "",     "",    "$",     "?b",
                                           "*", "[ab]", "{0}", "(?i)B", "|ccc"};
  size_t matches = 0;
  size_t offered = 0;
  for (size_t round = 0; round < 100; ++round) {
    std::vector<Regex> regexes;
    std::vector<std::string> words;
    for (int i = 0; i < 20; ++i) {
      words.push_back(word(2 + round % 22 + random() % 4));
      regexes.push_back(*Regex::parse((i == 0 ? "^" : "") + words.back() +
                                      std::string(kEndings[i == 1 ? 9 : random() % 9])));
    }
    std::vector<const Regex*> all(regexes.size());
    std::ranges::transform(regexes, all.begin(), [](const Regex& regex) { return &regex; });
    RegexSet set(all);
    for (int trial = 0; trial < 50; ++trial) {
      const std::string text = word(random() % 20) + words[random() % 20] + word(random() % 3);
      const std::vector<int>& candidates = set.candidates(text);
      offered += candidates.size();
      for (int position = 0; position < std::ssize(regexes); ++position) {
        if (!regexes[position].search(text)) continue;
        ++matches;
        ASSERT_EQ(std::ranges::count(candidates, position), 1)
            << regexes[position].pattern() << " in " << text;
      }
    }
  }
  EXPECT_GT(matches, 5000U);
  EXPECT_LT(offered, 3 * matches);
}

}  // namespace
}  // namespace millrace
