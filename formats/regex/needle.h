#pragma once

#include <string>
#include <string_view>

#include "topology/base/byte_block.h"

namespace millrace {

// A literal that is looked for again and again. On short texts it is much faster than memmem.
class Needle {
 public:
  Needle() = default;
  explicit Needle(std::string literal);

  const std::string& text() const { return literal_; }

  // Where it first stands in `text`, or npos.
  [[gnu::always_inline]] size_t findIn(std::string_view text) const {
    const size_t starts = text.size() - last_;
    if (starts - kBlock > kMostNearStarts - kBlock) return findInOddSize(text);
    // The last block overlaps the one before it.
    const size_t lastBlock = starts - kBlock;
    for (size_t at = 0; at < lastBlock; at += kBlock) {
      if (candidatesAt(text.data() + at) != 0) [[unlikely]]
        return findFrom(text, at);
    }
    return candidatesAt(text.data() + lastBlock) != 0 ? findFrom(text, lastBlock)
                                                      : std::string_view::npos;
  }

 private:
  static constexpr size_t kBlock = sizeof(ByteBlock);
  // Beyond this, memmem repays its setting up, and it keeps the time linear.
  static constexpr size_t kMostNearStarts = 256;

  uint32_t candidatesAt(const char* at) const {
    return maskOf((blockAt(at) == firstByte_) & (blockAt(at + last_) == lastByte_));
  }
  size_t findFrom(std::string_view text, size_t at) const;
  size_t findInOddSize(std::string_view text) const;

  ByteBlock firstByte_{};
  ByteBlock lastByte_{};
  // The place of its last byte. An empty one has a value that makes every size odd.
  size_t last_ = SIZE_MAX / 2;
  std::string literal_;
};

}  // namespace millrace
