#pragma once

#include "topology/config/value_types.h"

namespace millrace {

// How a file holds messages: each whole as a JSON line, or each body alone as a plain line.
enum class LineFormat { kJsonLines, kLines };

inline Choices<LineFormat> choices(LineFormat /*tag*/) {
  return {{"jsonl", LineFormat::kJsonLines}, {"lines", LineFormat::kLines}};
}

}  // namespace millrace
