#pragma once

#include <string>
#include <vector>

#include "topology/base/bytes.h"
#include "topology/base/result.h"

namespace millrace {

// The texts selected from one source, in order. Those that stand in the source as they are stay
// slices of it; the rest share one new buffer. Keep one and reuse it: it then allocates only that.
class Selection {
 public:
  // Nested matches repeat their text, so a small source can ask for a great deal.
  static constexpr size_t kMostWrittenBytes = size_t{512} << 20;
  static constexpr size_t kMostTexts = 10'000'000;

  // Drops the texts, and any unusually large storage.
  void clear();

  // `part` lies within the source.
  void addSlice(std::string_view part) { texts_.push_back({part.data(), 0, part.size()}); }

  // Append a text to `buffer()`, then call `addWritten`.
  std::string& buffer() { return buffer_; }
  void addWritten() {
    texts_.push_back({nullptr, written_, buffer_.size() - written_});
    written_ = buffer_.size();
  }
  void addCopy(std::string_view text) {
    buffer_ += text;
    addWritten();
  }
  // Whoever adds texts stops once this is true, and returns `checkSize()`.
  bool isTooLarge() const { return written_ > kMostWrittenBytes || texts_.size() > kMostTexts; }
  Result<> checkSize() const;

  size_t size() const { return texts_.size(); }
  std::string_view view(size_t index) const {
    const Text& text = texts_[index];
    return {text.slice ? text.slice : buffer_.data() + text.offset, text.size};
  }

  // Call once all are added. Until then a Selection may be filled on any thread.
  void share(const Bytes& source);
  Bytes bytes(size_t index) const {
    const Text& text = texts_[index];
    return text.slice ? source_.slice({text.slice, text.size})
                      : shared_.slice({shared_.data() + text.offset, text.size});
  }

 private:
  struct Text {
    const char* slice;
    size_t offset;
    size_t size;
  };

  std::vector<Text> texts_;
  std::string buffer_;
  size_t written_ = 0;
  Bytes source_;
  Bytes shared_;
};

}  // namespace millrace
