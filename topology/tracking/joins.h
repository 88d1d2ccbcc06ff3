#pragma once

#include <span>

#include "topology/api/tuple.h"
#include "topology/base/slots.h"
#include "topology/tracking/tree.h"
#include "topology/tracking/tuple_ids.h"

namespace millrace {

// Tuples with several parents. Each starts a tree of its own, whose end is passed to all of theirs.
class Joins final : public TreeOwner {
 public:
  explicit Joins(Trees& trees) : trees_(trees) {}

  // The new tree, which the caller releases, and the lineage that its tuple starts from. Null if
  // every anchor has timed out.
  Tree* begin(std::span<const HeldTuple> anchors, Lineage& joined);
  // The same for a tuple with no parents.
  Tree* beginUntracked(uint32_t epoch, Lineage& lineage);
  void treeEnded(Tree& tree) override;

 private:
  struct Join {
    std::vector<Tree*> parents;
    bool spansMessages = false;
  };

  Trees& trees_;
  Slots<Join> joins_;
  // The id last given to a tuple with no parents.
  TupleId untracked_{randomBits()};
};

}  // namespace millrace
