#pragma once

#include <optional>

#include "formats/file_roots.h"

namespace millrace {

// Where a ruleset's content lies when it is not in the message: at the path in a property, or else
// at the path that is written in the definition.
class StoreField {
 public:
  StoreField(std::string_view written, const Place& place);

  Result<std::string> pathFor(const Message& message, std::span<const std::string> roots) const;

 private:
  Field property_;
  std::optional<PathTemplate> written_;
};

}  // namespace millrace
