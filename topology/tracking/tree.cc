#include "topology/tracking/tree.h"

namespace millrace {

bool Trees::reportEnded() {
  if (ended_.empty()) return false;
  // An owner may end more trees, and so lengthen the list.
  for (size_t next = 0; next < ended_.size();) {
    Tree* tree = ended_[next++];
    tree->owner->treeEnded(*tree);
    tree->verdict.reset();
    free_.push_back(tree);
  }
  ended_.clear();
  return true;
}

}  // namespace millrace
