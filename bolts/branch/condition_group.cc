#include "bolts/branch/condition_group.h"

#include <algorithm>

namespace millrace {
namespace {

// Up to here, trying each in turn is faster than an index.
constexpr ptrdiff_t kMostUnindexed = 3;

}  // namespace

void ConditionGroup::index() {
  const auto isMany = [&](Comparison type) {
    return std::ranges::count_if(positions_, [&](size_t position) {
             return conditions_[position].type == type && !conditions_[position].negated;
           }) > kMostUnindexed;
  };
  const bool manyExact = isMany(Comparison::kEquals);
  const bool manyCaseless = isMany(Comparison::kEqualsIgnoreCase);
  const bool manyRegexes = isMany(Comparison::kRegex);
  std::vector<const Regex*> regexes;
  for (const size_t position : positions_) {
    const Condition& condition = conditions_[position];
    const auto is = [&](Comparison type) { return condition.type == type && !condition.negated; };
    if ((manyExact && is(Comparison::kEquals)) ||
        (manyCaseless && is(Comparison::kEqualsIgnoreCase))) {
      TextTable<size_t>& table = is(Comparison::kEquals) ? exact_ : caseless_;
      if (!table.find(condition.operand)) table[condition.operand] = position;
    } else if (manyRegexes && is(Comparison::kRegex)) {
      regexes.push_back(&condition.regex);
      regexPositions_.push_back(position);
    } else {
      unindexed_.push_back(position);
    }
  }
  if (manyRegexes) regexes_ = std::make_unique<RegexSet>(regexes);
}

void ConditionGroup::consider(const Message& message, std::span<const std::string> fileRoots,
                              Decision& decision) {
  if (decision.position < positions_.front()) return;
  const auto field = target_.read(message);
  if (!field) {
    decision = {positions_.front(), field.error()};
    return;
  }
  const Subject subject{*field, message, fileRoots};
  if (subject.field && unindexed_.size() < positions_.size()) {
    size_t found = decision.position;
    lookUp(subject, found);
    if (found < decision.position) decision = {found};
  }
  for (const size_t position : unindexed_) {
    if (position > decision.position) return;
    const Result<bool> holds = conditions_[position].holds(subject);
    if (!holds) {
      decision = {position, holds.error()};
    } else if (*holds) {
      decision = {position};
    }
  }
}

void ConditionGroup::lookUp(const Subject& subject, size_t& position) {
  const auto lookIn = [&](const TextTable<size_t>& table, std::string_view key) {
    if (const size_t* found = table.find(key)) position = std::min(position, *found);
  };
  if (!exact_.empty()) lookIn(exact_, *subject.field);
  if (!caseless_.empty()) {
    foldCase(*subject.field, folded_);
    lookIn(caseless_, folded_);
  }
  if (!regexes_) return;
  for (const int candidate : regexes_->candidates(*subject.field)) {
    const size_t found = regexPositions_[candidate];
    if (found < position && conditions_[found].regex.matchesWhole(*subject.field)) position = found;
  }
}

}  // namespace millrace
