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

// What a condition looks at.
struct Subject {
  // Nothing if the field does not exist.
  std::optional<std::string_view> field;
  const Message& message;
  std::span<const std::string> fileRoots;
};

// One of Aspire's conditions.
class Condition {
 public:
  void describe(Keys& keys);
  void check(const Given& given);

  // An error is a path that it may not look at.
  Result<bool> holds(const Subject& subject) const;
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
  Result<bool> testPath(const Subject& subject) const;

  std::string value_;
  std::optional<PathTemplate> path_;
};

// Sets `folded` to a text that is the same for all that differ only in case, letter by letter.
void foldCase(std::string_view text, std::string& folded);

}  // namespace millrace
