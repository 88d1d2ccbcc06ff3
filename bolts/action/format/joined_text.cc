#include "bolts/action/format/joined_text.h"

#include <cstring>

#include "topology/base/text.h"

namespace millrace {

void JoinedText::clear() {
  constexpr size_t kMostKeptBytes = size_t{1} << 20;
  parts_.clear();
  written_.clear();
  if (written_.capacity() > kMostKeptBytes) written_.shrink_to_fit();
  size_ = 0;
}

Bytes JoinedText::join(bool& isText) const {
  char* at = nullptr;
  Bytes whole = Bytes::allocate(size_, at);
  const char* written = written_.data();
  isText = true;
  for (const Part& part : parts_) {
    const char* from =
        part.data != nullptr ? part.data : std::exchange(written, written + part.size);
    std::memcpy(at, from, part.size);
    at += part.size;
    isText = isText && (part.isText || isUtf8({from, part.size}));
  }
  // Two parts may each hold half of a character.
  isText = isText || isUtf8(whole);
  return whole;
}

}  // namespace millrace
