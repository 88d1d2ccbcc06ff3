#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "topology/base/result.h"

namespace millrace {

// Perl's meanings cost time that most texts don't need, so a pattern is translated for each kind of
// text that it may meet.
struct TextKind {
  // It is not all ASCII, so `\w` must cover Unicode.
  bool unicode = false;
  // It ends in a newline, before which `$` also matches. RE2 can't look ahead, so each `$` takes
  // that newline in a group of its own, and the caller gives it back.
  bool finalNewline = false;
  // Any text, when it is enough to know that the pattern may match.
  bool loose = false;
};

struct Translation {
  std::string pattern;
  // For each group of `pattern`, whether it stands for a `$` rather than for one of the user's.
  std::vector<bool> isEndMarker;
  bool usesWordClass = false;
  bool usesEnd = false;
};

// Rewrites Perl's and Java's syntax as RE2's, or says why that can't be done.
Result<Translation> translatePerl(std::string_view pattern, TextKind kind);

}  // namespace millrace
