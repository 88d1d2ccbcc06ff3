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
  part_ = {};
}

Result<> Selection::checkSize() const {
  if (!isTooLarge()) return {};
  const Limit passed = texts_.size() > mostTexts_ ? Limit::kItems : Limit::kItemBytes;
  return Error{"the items of one message are over " + wordingOf(passed)};
}

void Selection::share(const Bytes& source) {
  source_ = source;
  shared_ = buffer_.empty() ? Bytes::literal("") : Bytes::copy(buffer_);
}

}  // namespace millrace
