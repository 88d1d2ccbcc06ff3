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
  void addSlice(std::string_view part) { texts_.emplace_back(part.data(), part.size()); }

  // Append a text to `buffer()`, then call `addWritten`.
  std::string& buffer() { return buffer_; }
  void addWritten() {
    texts_.emplace_back(nullptr, buffer_.size() - written_, written_);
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
  Result<> checkSize() const;

  size_t size() const { return texts_.size(); }
  std::string_view view(size_t index) const {
    const Text& text = texts_[index];
    return {text.slice ? text.slice : buffer_.data() + text.offset, text.size};
  }

  // Call once all are added. Until then a Selection may be filled on any thread.
  void share(const Bytes& source);
  // Makes a text the body of `item`.
  void fill(Message& item, size_t index, BodyType type) {
    const Text& text = texts_[index];
    item.setBody(text.slice ? source_.slice({text.slice, text.size})
                            : shared_.slice({shared_.data() + text.offset, text.size}),
                 type);
    if (text.node == kNoNode) return;
    if (!part_ || part_->isShared()) part_ = makeRef<ParsedPart>(parse_, source_);
    part_->node = text.node;
    item.setParsed(part_);
  }

 private:
  static constexpr uint32_t kNoNode = UINT32_MAX;

  struct Text {
    Text(const char* start, size_t length, size_t at = 0)
        : slice(start), size(length), offset(static_cast<uint32_t>(at)) {}

    const char* slice;
    size_t size;
    uint32_t offset;
    uint32_t node = kNoNode;
  };

  std::vector<Text> texts_;
  std::string buffer_;
  size_t written_ = 0;
  // Nested matches repeat their text, so a small source can ask for a great deal.
  size_t mostWritten_ = most(Limit::kItemBytes);
  size_t mostTexts_ = most(Limit::kItems);
  Bytes source_;
  Bytes shared_;
  Ref<Shared> parse_;
  Ref<ParsedPart> part_;
};

}  // namespace millrace
