#pragma once

#include <memory>
#include <string>

#include "formats/piece_selector.h"
#include "topology/message/message.h"

namespace millrace {

// One way of finding the items in a document: a ruleset's operation.
class Selector {
 public:
  virtual ~Selector() = default;

  // For `--explain`: `the XPath "/a/b"`.
  virtual std::string describe() const = 0;
  virtual BodyType itemType() const { return BodyType::kText; }

  // Adds the items of `document`'s body. `variables` gives the values of `##name##`.
  virtual Result<> select(const Message& document, const Message& variables, Selection& out) = 0;

  // Whether `stream` can give the same items from a file that comes in pieces.
  virtual bool canStream() const { return false; }
  virtual Result<std::unique_ptr<PieceSelector>> stream(const Message& /*variables*/) {
    return Error{describe() + " needs the whole document"};
  }
};

}  // namespace millrace
