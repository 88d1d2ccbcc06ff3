#pragma once

#include "topology/api/tuple.h"

namespace millrace {

// The runtime's key to what a bolt can't see of a tuple.
struct TupleAccess {
  static Tuple make(const Message& message, const Lineage& lineage, const Origin& origin,
                    Tree* tree) {
    return {message, lineage, origin, tree};
  }

  // `anchor` must outlive it.
  static Tuple makeChild(const Message& message, const Tuple& anchor, Descent descent,
                         uint64_t salt, const Origin& origin, Tree* tree) {
    return {message, anchor, descent, salt, origin, tree};
  }

  // Makes `held`, which has a message and a lineage of its own, stand for `from` in `tree`.
  static void copyInto(Tuple& held, const Tuple& from, Tree* tree, HeldSlot& slot) {
    held.origin_ = from.origin_;
    held.tree_ = tree;

    held.slot_ = &slot;
    held.emitted_ = from.emitted_;
    held.answered_ = false;
  }

  static HeldTuple handleOf(Tuple& held) { return HeldTuple(&held); }

  // Null once the tuple has timed out.
  static Tree* tree(const Tuple& tuple) { return tuple.tree_; }
  static void leaveTree(Tuple& tuple) { tuple.tree_ = nullptr; }
  static HeldSlot* slot(const Tuple& tuple) { return tuple.slot_; }

  static uint32_t nextOrdinal(const Tuple& tuple) { return tuple.emitted_++; }
  static bool& answered(const Tuple& tuple) { return tuple.answered_; }
};

}  // namespace millrace
