#pragma once

#include <string_view>

#include "formats/selection.h"

namespace millrace {

// Selects from a source that comes in pieces, in bounded memory. It holds no part of a message, so
// its calls may come from any thread, one at a time.
class PieceSelector {
 public:
  virtual ~PieceSelector() = default;

  // Adds a copy of each item that is now complete. An error ends its use.
  virtual Result<> feed(std::string_view piece, bool last, Selection& out) = 0;
  // After an error, whether selecting from the whole source at once could still succeed.
  virtual bool needsWholeSource() const { return false; }
};

}  // namespace millrace
