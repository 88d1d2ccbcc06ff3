#pragma once

#include <string>
#include <vector>

#include "topology/api/limits.h"
#include "topology/message/message.h"

namespace millrace {

// An item's place in the parse of the document that it came from, which serves as its own parse.
struct ParsedPart final : Shared {
  ParsedPart(Ref<Shared> parse, Bytes text) : whole(std::move(parse)), source(std::move(text)) {}

  // Null unless the message is an item of a document whose parse is a `Parsed`.
  template <class Parsed>
  static const Parsed* wholeOf(const Message& message, uint32_t& node) {
    const ParsedPart* part = message.parsed<ParsedPart>();
    const Shared* parse = part ? part->whole.get() : nullptr;
    if (!parse || typeid(*parse) != typeid(Parsed)) return nullptr;
    node = part->node;
    return static_cast<const Parsed*>(parse);
  }

  Ref<Shared> whole;
  // What `whole` points into.
  Bytes source;
  uint32_t node = 0;
};

// The texts selected from one source, in order. Those that stand in the source as they are stay
// slices of it; the rest share one new buffer. Keep one and reuse it: it then allocates only that.
class Selection {
 public:
  // Drops the texts, and any unusually large storage.
  void clear();

  // `part` lies within the source.
  [[gnu::always_inline]] void addSlice(std::string_view part) {
    texts_.emplace_back().set(part.data(), part.size(), 0);
  }

  // Append a text to `buffer()`, then call `addWritten`.
  std::string& buffer() { return buffer_; }
  void addWritten() {
    texts_.emplace_back().set(nullptr, buffer_.size() - written_, written_);
    written_ = buffer_.size();
  }
  void addCopy(std::string_view text) {
    buffer_ += text;
    addWritten();
  }
  // Says that the last text is a document in itself, which stands at `node` in the source's parse.
  void placeLast(uint32_t node) { texts_.back().node = node; }
  void setParse(Ref<Shared> parse) { parse_ = std::move(parse); }

  // Whoever adds texts stops once this is true, and returns `checkSize()`.
  bool isTooLarge() const { return written_ > mostWritten_ || texts_.size() > mostTexts_; }
  bool hasRoomFor(size_t slices) const { return texts_.size() + slices <= mostTexts_; }
  Result<> checkSize() const { return isTooLarge() ? tooLarge() : Result<>(); }

  size_t size() const { return texts_.size(); }
  std::string_view view(size_t index) const {
    const Text& text = texts_[index];
    return {text.slice ? text.slice : buffer_.data() + text.offset, text.size};
  }

  // Call once all are added. Until then a Selection may be filled on any thread.
  void share(const Bytes& source);
  // Makes a text the body of `item`.
  [[gnu::always_inline]] void fill(Message& item, size_t index, BodyType type) {
    const Text& text = texts_[index];
    if (text.slice != nullptr) [[likely]] {
      item.setBodyToSlice(source_, {text.slice, text.size}, type);
    } else {
      item.setBodyToSlice(shared_, {shared_.data() + text.offset, text.size}, type);
    }
    if (text.node == kNoNode) return;
    if (!part_ || part_->isShared()) renewPart();
    part_->node = text.node;
    item.setParsed(part_);
  }

 private:
  static constexpr uint32_t kNoNode = UINT32_MAX;

  struct Text {
    // Passing values to `emplace_back` would cost as much again as all else here.
    Text() {}  // NOLINT(modernize-use-equals-default)
    void set(const char* start, size_t length, size_t at) {
      slice = start;
      size = length;
      offset = static_cast<uint32_t>(at);
      node = kNoNode;
    }

    const char* slice;
    size_t size;
    uint32_t offset;
    uint32_t node;
  };

  Error tooLarge() const;
  void repointPart();
  void renewPart();

  std::vector<Text> texts_;
  std::string buffer_;
  size_t written_ = 0;
  // Nested matches repeat their text, so a small source can ask for a great deal.
  size_t mostWritten_ = most(LimitKey::kItemBytes);
  size_t mostTexts_ = most(LimitKey::kItems);
  Bytes source_;
  Bytes shared_;
  Ref<Shared> parse_;
  Ref<ParsedPart> part_;
};

}  // namespace millrace
