#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/regex/needle.h"

namespace millrace {

// A shortcut past RE2 for a pattern made only of literals and greedy runs, such as `id=\d+ [^;]*;`
// or `.*late.*`. It tries what Perl would try first. Whenever that settles nothing, or a run meets
// a byte that is not ASCII, the answer is left to the engine.
class RunPattern {
 public:
  enum class Answer : uint8_t { kNo, kYes, kAskEngine };

  // Nothing for any other pattern. `pattern` must be a valid one.
  static std::optional<RunPattern> parse(std::string_view pattern);

  // On kYes, `match` is the leftmost match.
  Answer find(std::string_view text, std::string_view& match) const;
  // The text must hold `surrounded()`.
  Answer matchesWhole(std::string_view text) const;
  // The literal, if the pattern is `.*literal.*`, and else empty.
  std::string surrounded() const { return surroundsLiteral_ ? runs_[0].then : ""; }

 private:
  // Characters of one class, then a literal, which may be empty.
  struct Run {
    std::array<bool, 256> takes{};
    // If the class leaves out just one ASCII character.
    std::optional<char> onlyStop;
    size_t least = 1;
    bool repeats = false;
    std::string then;

    size_t lengthIn(std::string_view text) const;
  };
  static bool takeClass(std::string_view& pattern, Run& run);
  // The length of the greedy match at the start of `text`, which begins with `opening_`, or npos.
  size_t matchAtStart(std::string_view text) const;

  Needle opening_;
  std::vector<Run> runs_;
  bool surroundsLiteral_ = false;
};

// Takes from the front of `pattern` the characters that stand for themselves.
std::string takeLiteral(std::string_view& pattern);

}  // namespace millrace
