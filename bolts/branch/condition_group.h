#pragma once

#include "bolts/branch/condition.h"
#include "formats/regex/regex_set.h"
#include "formats/text_table.h"

namespace millrace {

// The first condition found so far that is satisfied, or that can't be decided.
struct Decision {
  static constexpr size_t kNone = SIZE_MAX;

  size_t position = kNone;
  // Valid until its group is next asked.
  const Error* error = nullptr;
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
  void index(std::span<const std::string> fileRoots);

  // The sooner of `decision` and its own conditions'.
  [[gnu::always_inline]] Decision consider(const Message& message, Decision decision) {
    if (decision.position < positions_.front()) return decision;
    const std::string_view field = target_.glance(message);
    return field.data() != nullptr ? decide(field, message, decision)
                                   : readAndDecide(message, decision);
  }

 private:
  [[gnu::always_inline]] Decision decide(std::string_view field, const Message& message,
                                         Decision decision) {
    if (hasIndex_) decision = lookUp(field, decision);
    for (const auto& [position, condition] : unindexed_) {
      if (position > decision.position) break;
      if (condition->testsPath()) [[unlikely]] {
        decision = testPath(position, field, message, decision);
      } else if (condition->holds(field)) {
        return {position};
      }
    }
    return decision;
  }
  Decision readAndDecide(const Message& message, Decision decision);
  Decision lookUp(std::string_view field, Decision decision);
  Decision testPath(size_t position, std::string_view field, const Message& message,
                    Decision decision);
  Decision failAt(size_t position, const Error& error);

  Target target_;
  std::span<const Condition> conditions_;
  std::vector<size_t> positions_;
  // Those that are in no index.
  std::vector<std::pair<size_t, const Condition*>> unindexed_;
  bool hasIndex_ = false;
  TextTable<size_t> exact_;
  TextTable<size_t> caseless_;
  std::vector<size_t> regexPositions_;
  std::unique_ptr<RegexSet> regexes_;
  std::span<const std::string> fileRoots_;
  std::string folded_;
  Error error_;
};

}  // namespace millrace
