#include "formats/regex/needle.h"

#include <algorithm>

#include "topology/base/same_name.h"

namespace millrace {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

}  // namespace

Needle::Needle(std::string literal) : literal_(std::move(literal)) {
  if (literal_.empty()) return;
  firstByte_ = blockOf(literal_.front());
  lastByte_ = blockOf(literal_.back());
  last_ = literal_.size() - 1;
}

// There is room for a block of starts at `at`.
size_t Needle::findFrom(std::string_view text, size_t at) const {
  for (const size_t lastBlock = text.size() - last_ - kBlock;;
       at = std::min(at + kBlock, lastBlock)) {
    for (uint32_t left = candidatesAt(text.data() + at); left != 0; left &= left - 1) {
      const size_t start = at + std::countr_zero(left);
      if (sameName({text.data() + start, literal_.size()}, literal_)) return start;
    }
    if (at == lastBlock) return kNowhere;
  }
}

size_t Needle::findInOddSize(std::string_view text) const {
  if (literal_.empty() || text.size() < last_ + kBlock) return text.find(literal_);
  const size_t near = findFrom(text.substr(0, kMostNearStarts + last_), 0);
  if (near != kNowhere) return near;
  const void* found = memmem(text.data() + kMostNearStarts, text.size() - kMostNearStarts,
                             literal_.data(), literal_.size());
  return found != nullptr ? static_cast<const char*>(found) - text.data() : kNowhere;
}

}  // namespace millrace
