#include "bolts/aggregate/group.h"

#include <fmt/core.h>

#include <algorithm>

namespace millrace {

Result<> Group::addItem(HeldTuple& tuple) {
  const Lineage& lineage = tuple->lineage();
  if (hasOrdinal_.size() <= lineage.ordinal) hasOrdinal_.resize(size_t{lineage.ordinal} + 1);
  if (hasOrdinal_[lineage.ordinal]) {
    return Error{
        fmt::format("item {} arrived twice; let only one message of each item reach the "
                    "aggregate",
                    lineage.ordinal)};
  }
  hasOrdinal_[lineage.ordinal] = true;
  if (lineage.last) expected_ = size_t{lineage.ordinal} + 1;
  keep(std::move(tuple), lineage.ordinal);
  return {};
}

void Group::addMessage(HeldTuple tuple, std::optional<size_t> expected) {
  if (!expected_) expected_ = expected;
  // After a worker's death a message is replayed while this may still hold its first try.
  const auto [known, isNew] = positionById_.emplace(tuple->lineage().id.low, tuples_.size());
  const bool isReplay = !isNew && tuples_[known->second]->lineage().id == tuple->lineage().id &&
                        tuples_[known->second]->message().body() == tuple->message().body();
  keep(std::move(tuple), isReplay ? std::nullopt : std::optional<uint32_t>(count()));
}

void Group::keep(HeldTuple tuple, std::optional<uint32_t> place) {
  if (place) places_.emplace_back(*place, tuples_.size());
  bytes_ += tuple->message().body().size();
  tuples_.push_back(std::move(tuple));
}

std::vector<const Message*> Group::messages() const {
  auto sorted = places_;
  std::ranges::sort(sorted);
  std::vector<const Message*> all(sorted.size());
  std::ranges::transform(sorted, all.begin(),
                         [&](const auto& place) { return &tuples_[place.second]->message(); });
  return all;
}

}  // namespace millrace
