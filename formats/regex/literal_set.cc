#include "formats/regex/literal_set.h"

#include <algorithm>

namespace millrace {

LiteralSet::LiteralSet(std::vector<Literal> literals, size_t headSize)
    : literals_(std::move(literals)),
      headSize_(headSize),
      stride_(std::min(headSize - kShortest + 1, kLongestStride)),
      foundIn_(literals_.size()) {
  for (uint32_t index = 0; index < literals_.size(); ++index) {
    const std::string_view head(literals_[index].text.data(), headSize_);
    byHead_[head].push_back(index);
    for (size_t offset = 0; offset < stride_; ++offset) {
      offsets_[slotOf(&head[offset])] |= 1U << offset;
    }
  }
}

inline size_t LiteralSet::slotOf(const char* sample) {
  uint32_t word = 0;
  std::memcpy(&word, sample, sizeof word);
  return word * 0x9E3779B1U >> (32 - kSlotBits);
}

void LiteralSet::findIn(std::string_view text, std::vector<int>& found) {
  ++searches_;
  for (size_t at = stride_ - 1; at + kShortest <= text.size(); at += stride_) {
    for (uint32_t offsets = offsets_[slotOf(&text[at])]; offsets != 0; offsets &= offsets - 1) {
      const std::string_view rest = text.substr(at - std::countr_zero(offsets));
      const std::vector<uint32_t>* filed = byHead_.find(rest.substr(0, headSize_));
      if (!filed) continue;
      for (const uint32_t index : *filed) {
        if (foundIn_[index] == searches_ || !rest.starts_with(literals_[index].text)) continue;
        foundIn_[index] = searches_;
        found.push_back(literals_[index].id);
      }
    }
  }
}

}  // namespace millrace
