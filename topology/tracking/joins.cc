#include "topology/tracking/joins.h"

#include <algorithm>

#include "topology/tracking/tuple_access.h"

namespace millrace {

Tree* Joins::beginUntracked(uint32_t epoch, Lineage& lineage) {
  lineage = {.id = {untracked_.high, ++untracked_.low}, .derived = true};
  lineage.attempt = scramble(lineage.id.high + lineage.id.low);
  return &trees_.begin(*this, joins_.add({}), epoch);
}

Tree* Joins::begin(std::span<const HeldTuple> anchors, Lineage& joined) {
  Join join;
  joined = {.derived = true, .stable = true};
  for (const HeldTuple& anchor : anchors) {
    const Lineage& member = anchor->lineage();
    // A sum, so that the order in which the members arrived makes no difference.
    const TupleId part = childId(member.id, 0, TupleAccess::nextOrdinal(*anchor));
    joined.id = {joined.id.high + part.high, joined.id.low + part.low};
    joined.stable = joined.stable && member.stable;
    joined.alone = joined.alone || member.alone;
    join.spansMessages |= member.attempt != anchors.front()->lineage().attempt;
    if (Tree* tree = TupleAccess::tree(*anchor)) join.parents.push_back(tree);
  }
  if (join.parents.empty()) return nullptr;
  const uint64_t firstAttempt = anchors.front()->lineage().attempt;
  joined.attempt = join.spansMessages ? scramble(firstAttempt ^ joined.id.low) : firstAttempt;
  std::ranges::sort(join.parents);
  join.parents.erase(std::ranges::unique(join.parents).begin(), join.parents.end());
  for (Tree* parent : join.parents) ++parent->open;
  const uint32_t epoch = (*std::ranges::min_element(join.parents, {}, &Tree::epoch))->epoch;
  return &trees_.begin(*this, joins_.add(std::move(join)), epoch);
}

void Joins::treeEnded(Tree& tree) {
  const Join& join = joins_[tree.token];
  if (tree.verdict && join.spansMessages) {
    Verdict shared;
    for (Failure failure : tree.verdict->failures) {
      if (failure.outcome == Outcome::kFailed || failure.outcome == Outcome::kRejected) {
        failure.outcome = Outcome::kSuspect;
      }
      shared.add(std::move(failure));
    }
    *tree.verdict = std::move(shared);
  }
  for (Tree* parent : join.parents) trees_.releaseWith(*parent, tree);
  joins_.release(tree.token);
}

}  // namespace millrace
