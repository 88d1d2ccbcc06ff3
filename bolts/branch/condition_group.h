#pragma once

#include "bolts/branch/condition.h"
#include "formats/regex/regex_set.h"
#include "formats/text_table.h"

namespace millrace {

// The first condition found so far that is satisfied, or that can't be decided.
struct Decision {
  static constexpr size_t kNone = SIZE_MAX;

  size_t position = kNone;
  std::optional<Error> error;
};

// The conditions on one target. It reads the field once, and looks it up among many values or
// regexes in one step.
class ConditionGroup {
 public:
  // `conditions` is the bolt's whole list, which must outlive this.
  ConditionGroup(Target target, std::span<const Condition> conditions)
      : target_(std::move(target)), conditions_(conditions) {}

  Target& target() { return target_; }
  // In rising order; then call `index`.
  void add(size_t position) { positions_.push_back(position); }
  void index();

  // Changes `decision` if one of its own conditions comes sooner.
  void consider(const Message& message, std::span<const std::string> fileRoots, Decision& decision);

 private:
  void lookUp(const Subject& subject, size_t& position);

  Target target_;
  std::span<const Condition> conditions_;
  std::vector<size_t> positions_;
  // Those that are in no index.
  std::vector<size_t> unindexed_;
  TextTable<size_t> exact_;
  TextTable<size_t> caseless_;
  std::vector<size_t> regexPositions_;
  std::unique_ptr<RegexSet> regexes_;
  std::string folded_;
};

}  // namespace millrace
