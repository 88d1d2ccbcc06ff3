#pragma once

#include "bolts/branch/target.h"
#include "formats/file_roots.h"
#include "formats/regex/regex.h"

namespace millrace {

enum class Comparison : uint8_t {
  kTargetExists,
  kEmpty,
  kEquals,
  kEqualsIgnoreCase,
  kRegex,
  kExists,
  kIsFile,
  kIsDirectory
};
Choices<Comparison> choices(Comparison);

// One of Aspire's conditions.
class Condition {
 public:
  void describe(Keys& keys);
  void check(const Given& given);

  bool testsPath() const { return type >= Comparison::kExists; }
  bool holdsWithNoField() const { return type == Comparison::kTargetExists && negated; }
  // For a condition that does not test a path.
  [[gnu::always_inline]] bool holds(std::string_view field) const {
    if (type == Comparison::kEquals) return sameName(field, operand) != negated;
    if (type == Comparison::kRegex) return regex.matchesWhole(field) != negated;
    return isOtherwiseTrue(field) != negated;
  }
  // An error is a path that it may not look at.
  Result<bool> testPath(std::string_view field, const Message& message,
                        std::span<const std::string> fileRoots) const;
  // `not equals "pg"`
  std::string wording() const;

  Comparison type = Comparison::kTargetExists;
  bool negated = false;
  // For equalsIgnoreCase, with its case folded.
  std::string operand;
  Regex regex;
  std::string event;
  TargetKeys target;
  Place place;

 private:
  bool isOtherwiseTrue(std::string_view field) const;

  std::string value_;
  std::optional<PathTemplate> path_;
};

// Sets `folded` to a text that is the same for all that differ only in case, letter by letter.
void foldCase(std::string_view text, std::string& folded);

}  // namespace millrace
