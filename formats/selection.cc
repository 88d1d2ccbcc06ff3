#include "formats/selection.h"

namespace millrace {
namespace {

constexpr size_t kMostKeptBytes = size_t{1} << 20;

}  // namespace

void Selection::clear() {
  texts_.clear();
  buffer_.clear();
  if (texts_.capacity() * sizeof(Text) > kMostKeptBytes) texts_.shrink_to_fit();
  if (buffer_.capacity() > kMostKeptBytes) buffer_.shrink_to_fit();
  written_ = 0;
  source_ = {};
  shared_ = {};
  parse_ = {};
  repointPart();
}

// It serves the next source too, unless an item still has it.
void Selection::repointPart() {
  if (part_ && part_->isShared()) part_ = {};
  if (!part_) return;
  part_->whole = parse_;
  part_->source = source_;
}

void Selection::renewPart() {
  part_ = makeRef<ParsedPart>(parse_, source_);
}

Error Selection::tooLarge() const {
  const LimitKey passed = texts_.size() > mostTexts_ ? LimitKey::kItems : LimitKey::kItemBytes;
  return Error{"the items of one message are over " + wordingOf(passed)};
}

void Selection::share(const Bytes& source) {
  source_ = source;
  repointPart();
  shared_ = buffer_.empty() ? Bytes::literal("") : Bytes::copy(buffer_);
}

}  // namespace millrace
