#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "formats/regex/regex.h"

namespace millrace {

class LiteralSet;

// Tries many regexes in one pass over a text.
class RegexSet {
 public:
  explicit RegexSet(std::span<const Regex* const> regexes);
  ~RegexSet();

  // The positions of those that may be found in `text`, in no order: every one that is, and seldom
  // another. Valid until the next call.
  const std::vector<int>& candidates(std::string_view text);

 private:
  struct Engine;
  // Finds them by the texts that they open with, where it can; `engine_` is then unused.
  std::unique_ptr<LiteralSet> literals_;
  std::vector<int> others_;
  std::unique_ptr<Engine> engine_;
  std::vector<int> found_;
};

}  // namespace millrace
