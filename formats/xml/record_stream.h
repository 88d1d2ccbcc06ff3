#pragma once

#include "formats/piece_selector.h"
#include "formats/xml/tree_query.h"

namespace millrace::xml {

// Runs a simple path over a growing tree, and frees what it has dealt with. Being the tree path
// itself, it reads every encoding and writes items in the same way.
class RecordStream final : public PieceSelector {
 public:
  // `records` finds the nodes that must be complete before `items` can be trusted within them. It
  // is absent when those are the items themselves.
  RecordStream(TreeQuery items, std::optional<TreeQuery> records, size_t mostRecordBytes)
      : items_(std::move(items)), records_(std::move(records)), mostRecordBytes_(mostRecordBytes) {}

  Result<> feed(std::string_view piece, bool last, Selection& out) override;
  bool needsWholeSource() const override { return recordIsTooLong_; }

 private:
  void findOpenNodes();
  // The outermost of `nodes` that is still open, or null.
  xmlNode* firstOpen(std::span<xmlNode* const> nodes) const;
  // Frees what is complete and not within `kept`. False if there was nothing to free.
  bool prune(const xmlNode* kept);

  PushParser parser_;
  TreeQuery items_;
  std::optional<TreeQuery> records_;
  size_t mostRecordBytes_;
  size_t bytesSincePruning_ = 0;
  bool recordIsTooLong_ = false;
  // The document, the elements that have not ended, and any text that may still grow.
  std::vector<xmlNode*> open_;
};

}  // namespace millrace::xml
