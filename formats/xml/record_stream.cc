#include "formats/xml/record_stream.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/xml/tree_writer.h"

namespace millrace::xml {
namespace {

bool isWithin(const xmlNode* node, const xmlNode* ancestor) {
  while (node && node != ancestor) node = node->parent;
  return node != nullptr;
}

}  // namespace

Result<> RecordStream::feed(std::string_view piece, bool last, Selection& out) {
  if (auto fed = parser_.feed(piece, last); !fed) return fed;
  recordIsTooLong_ = bytesSincePruning_ > mostRecordBytes_;
  if (recordIsTooLong_) {
    return Error{fmt::format("an XML record is over the limit of {} bytes (MaxMsgLength)",
                             mostRecordBytes_)};
  }
  bytesSincePruning_ += piece.size();
  if (!parser_.document()) return {};

  findOpenNodes();
  auto items = items_.evaluate(parser_.document(), parser_.findings());
  if (!items) return items.error();
  const xmlNode* unfinished = nullptr;
  if (records_) {
    const auto records = records_->evaluate(parser_.document(), parser_.findings());
    if (!records) return records.error();
    unfinished = firstOpen(nodesOf(*records));
  } else {
    unfinished = firstOpen(nodesOf(*items));
  }
  for (xmlNode* node : nodesOf(*items)) {
    if (unfinished && isWithin(node, unfinished)) break;
    // An open element's attribute stays in the tree, and is found again.
    if (std::exchange(node->_private, this)) continue;
    appendItem(out.buffer(), *node);
    out.addWritten();
    if (out.isTooLarge()) return out.checkSize();
  }
  // Freeing a node set looks at its nodes.
  items->reset();
  if (prune(unfinished)) bytesSincePruning_ = 0;
  return {};
}

void RecordStream::findOpenNodes() {
  open_.clear();
  xmlNode* innermost = parser_.openElement();
  if (!innermost) {
    innermost = reinterpret_cast<xmlNode*>(parser_.document());
  } else if (innermost->last && innermost->last->type == XML_TEXT_NODE) {
    innermost = innermost->last;
  }
  for (; innermost; innermost = innermost->parent) open_.push_back(innermost);
  std::ranges::reverse(open_);
}

xmlNode* RecordStream::firstOpen(std::span<xmlNode* const> nodes) const {
  const auto found = std::ranges::find_first_of(open_, nodes);
  return found == open_.end() ? nullptr : *found;
}

bool RecordStream::prune(const xmlNode* kept) {
  bool freed = false;
  for (size_t level = 0; level < open_.size() && open_[level] != kept; ++level) {
    const xmlNode* openChild = level + 1 < open_.size() ? open_[level + 1] : nullptr;
    for (xmlNode* child = open_[level]->children; child != openChild;) {
      xmlNode* complete = std::exchange(child, child->next);
      if (complete->type == XML_DTD_NODE) continue;
      xmlUnlinkNode(complete);
      xmlFreeNode(complete);
      freed = true;
    }
  }
  return freed;
}

}  // namespace millrace::xml
