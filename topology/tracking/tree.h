#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "topology/api/status.h"
#include "topology/base/bytes.h"
#include "topology/base/clock.h"

namespace millrace {

struct Tree;

// A spout task, a bolt that waits for a sub-tree, a join, or the peer that sent the tuples.
class TreeOwner {
 public:
  virtual void treeEnded(Tree& tree) = 0;

 protected:
  ~TreeOwner() = default;
};

// The part of a tuple tree that lies on one loop. It counts what is still open there: a tuple that
// is queued or held, or a ticket for tuples sent to a peer. A fused call needs no count, since its
// caller's keeps the tree open. Unlike Storm's XOR of random ids, a count is exact, and a broken
// link can close just the tickets that crossed it.
struct Tree {
  uint32_t open = 0;
  // Its tuples follow the routes of this epoch, even after a later one has begun.
  uint32_t epoch = 0;
  TreeOwner* owner = nullptr;
  uint64_t token = 0;
  // Null while nothing has failed.
  std::unique_ptr<Verdict> verdict;

  // For a spout's own trees.
  TimePoint began;
  // How many trees this one's latency stands for; 0 if it is not timed.
  uint32_t timedWeight = 0;
  Bytes sourceId;

  Verdict& failures() { return verdict ? *verdict : *(verdict = std::make_unique<Verdict>()); }
  Outcome outcome() const { return verdict ? verdict->outcome : Outcome::kDone; }
};

// One loop's trees. Owners hear of an end only from `reportEnded`, so never within their own calls.
class Trees {
 public:
  // The caller holds the new tree open, until it calls `release`.
  Tree& begin(TreeOwner& owner, uint64_t token, uint32_t epoch) {
    if (free_.empty()) free_.push_back(&all_.emplace_back());
    Tree& tree = *free_.back();
    free_.pop_back();
    tree.open = 1;
    tree.epoch = epoch;
    tree.owner = &owner;
    tree.token = token;
    return tree;
  }

  void release(Tree& tree) {
    if (--tree.open == 0) ended_.push_back(&tree);
  }

  // Releases `parent`, which takes on the failures of the tree that ended beneath it.
  void releaseWith(Tree& parent, const Tree& ended) {
    if (ended.verdict) parent.failures().merge(*ended.verdict);
    release(parent);
  }

  bool hasEnded() const { return !ended_.empty(); }
  // Says whether there were any.
  bool reportEnded();

  // Those that are not in use have nothing open.
  const std::deque<Tree>& all() const { return all_; }

 private:
  std::deque<Tree> all_;
  std::vector<Tree*> free_;
  std::vector<Tree*> ended_;
};

}  // namespace millrace
