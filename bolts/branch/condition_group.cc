#include "bolts/branch/condition_group.h"

#include <algorithm>

namespace millrace {
namespace {

// Up to here, trying each in turn is faster than an index.
constexpr ptrdiff_t kMostUnindexed = 3;

}  // namespace

void ConditionGroup::index(std::span<const std::string> fileRoots) {
  fileRoots_ = fileRoots;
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
      unindexed_.emplace_back(position, &condition);
    }
  }
  if (manyRegexes) regexes_ = std::make_unique<RegexSet>(regexes);
  hasIndex_ = unindexed_.size() < positions_.size();
}

Decision ConditionGroup::readAndDecide(const Message& message, Decision decision) {
  const auto field = target_.read(message);
  if (!field) return failAt(positions_.front(), field.error());
  if (*field) return decide(**field, message, decision);
  for (const auto& [position, condition] : unindexed_) {
    if (position < decision.position && condition->holdsWithNoField()) return {position};
  }
  return decision;
}

Decision ConditionGroup::lookUp(std::string_view field, Decision decision) {
  const auto lookIn = [&](const TextTable<size_t>& table, std::string_view key) {
    const size_t* found = table.find(key);
    if (found != nullptr && *found < decision.position) decision = {*found};
  };
  if (!exact_.empty()) lookIn(exact_, field);
  if (!caseless_.empty()) {
    foldCase(field, folded_);
    lookIn(caseless_, folded_);
  }
  if (!regexes_) return decision;
  for (const int candidate : regexes_->candidates(field)) {
    const size_t found = regexPositions_[candidate];
    if (found < decision.position && conditions_[found].regex.matchesWhole(field))
      decision = {found};
  }
  return decision;
}

Decision ConditionGroup::testPath(size_t position, std::string_view field, const Message& message,
                                  Decision decision) {
  const Result<bool> holds = conditions_[position].testPath(field, message, fileRoots_);
  if (!holds) return failAt(position, holds.error());
  return *holds ? Decision{position} : decision;
}

Decision ConditionGroup::failAt(size_t position, const Error& error) {
  error_ = error;
  return {position, &error_};
}

}  // namespace millrace
