#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/regex/needle.h"
#include "topology/base/result.h"
#include "topology/base/same_name.h"

namespace re2 {
class RE2;
class StringPiece;
}  // namespace re2

namespace millrace {

// A Perl 5 regex, run by RE2 in linear time. `$` allows one final newline and `\w` covers Unicode.
// What RE2 can't do is refused, never read as something else. A copy is cheap.
class Regex {
 public:
  static constexpr std::string_view kTypeName = "regex";
  // The error quotes the pattern, and gives a rewrite to try where there is one.
  static Result<Regex> parse(std::string_view pattern);

  // What the pattern asks of a text, when that needs no engine.
  enum class Shape : uint8_t {
    kGeneral,
    kContains,    // abc
    kStartsWith,  // ^abc
    kEndsWith,    // abc$
    kEquals,      // ^abc$
    kAnyCharacter
  };

  // Matches everywhere, like the empty pattern.
  Regex() = default;

  const std::string& pattern() const { return pattern_; }
  Shape shape() const { return shape_; }
  // The text in a literal shape. For kGeneral, what every matching text must start with, if known.
  const std::string& literal() const { return literal_; }
  // What every match begins with, as far as that is known.
  const std::string& opening() const { return shape_ == Shape::kGeneral ? opening_ : literal_; }
  size_t groupCount() const;

  // Whether it matches somewhere in `text`.
  bool search(std::string_view text) const {
    if (shape_ != Shape::kEquals) return searchWithin(text);
    if (text.size() == literal_.size() + 1 && text.back() == '\n') text.remove_suffix(1);
    return sameName(text, literal_);
  }
  [[gnu::always_inline]] bool matchesWhole(std::string_view text) const {
    return (needle_ == nullptr || needle_->findIn(text) != std::string_view::npos) && spans(text);
  }

 private:
  friend class RegexMatches;
  struct Programs;
  bool searchWithin(std::string_view text) const;
  bool spans(std::string_view text) const;
  // Where a literal shape first matches at or after `from`, or npos.
  size_t findLiteral(std::string_view text, size_t from) const;

  Shape shape_ = Shape::kContains;
  std::string literal_;
  std::string opening_;
  // A literal that every match holds, if one is known.
  std::shared_ptr<const Needle> needle_;
  std::shared_ptr<const Programs> programs_;
  std::string pattern_;
};

// The non-overlapping matches in a text, empty ones included. The regex and the text must outlive
// it. `for (RegexMatches matches(regex, text); matches.next();) use(matches.group());`
class RegexMatches {
 public:
  static constexpr size_t kMostGroups = 31;

  // Groups up to `lastGroup` can be read. Asking for none is much the fastest.
  RegexMatches(const Regex& regex, std::string_view text, size_t lastGroup = 0);

  bool next();
  // A slice of the text; group 0 is the whole match. A group that took no part has a null `data()`.
  std::string_view group(size_t number = 0) const {
    return {groups_[number].data, groups_[number].size};
  }

 private:
  struct Span {
    const char* data;
    size_t size;
  };
  bool run(re2::StringPiece* found, size_t count) const;
  bool runEngine();
  bool runEngineToFinalNewline();

  const Regex* regex_;
  const re2::RE2* engine_ = nullptr;
  std::string_view text_;
  size_t from_ = 0;
  size_t lastGroup_;
  // Set when the text ends in a newline that a `$` may take.
  const std::vector<bool>* isEndMarker_ = nullptr;
  Span groups_[kMostGroups + 1];
};

// Appends a pattern that matches exactly `literal`, inside a character class too.
void appendRegexQuoted(std::string& out, std::string_view literal);

}  // namespace millrace
