#pragma once

#include <optional>
#include <vector>

#include "bolts/action/format/letter_case.h"
#include "bolts/action/format/marked_text.h"
#include "formats/regex/regex.h"

namespace millrace {

// What stands in for each match of a regex.
class Replacement {
 public:
  // Reads `$1`, `$&`, `\u`, `\l`, `\U`, `\L` and `\E`. Any other backslash makes what follows
  // literal.
  void addSyntax(std::string_view written, MarkedText::Source source);
  void addLiteral(std::string_view text, MarkedText::Source source);

  size_t lastGroup() const { return lastGroup_; }

  // Appends `part` of `from` with its first match, or every match, replaced.
  Result<> replace(const Regex& regex, bool all, const MarkedText& from, std::string_view part,
                   MarkedText& out) const;

 private:
  struct Step {
    std::string text;
    MarkedText::Source source = MarkedText::Source::kDefinition;
    std::optional<size_t> group;
    // For the next letter alone, and for all from here on.
    LetterCase first = LetterCase::kAsItIs;
    LetterCase rest = LetterCase::kAsItIs;
  };
  Step& addStep();
  void expand(const RegexMatches& match, const MarkedText& from, MarkedText& out) const;

  std::vector<Step> steps_;
  size_t lastGroup_ = 0;
  LetterCase first_ = LetterCase::kAsItIs;
  LetterCase rest_ = LetterCase::kAsItIs;
};

}  // namespace millrace
