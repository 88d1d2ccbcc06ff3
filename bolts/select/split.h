#pragma once

#include "bolts/select/delimiter.h"
#include "bolts/select/selector.h"

namespace millrace {

// How to cut a body at its delimiters. An item includes them, and is then trimmed.
struct SplitOptions {
  Delimiter start;
  Delimiter end;
  int32_t offHead = 0;
  int32_t offTail = 0;
  int textMode = 1;
  // No limit unless positive.
  int64_t mostItems = 0;
  ByteSize mostItemBytes{size_t{4} << 20};

  void describe(Keys& keys);
};

std::unique_ptr<Selector> makeSplitSelector(const SplitOptions& options);

}  // namespace millrace
