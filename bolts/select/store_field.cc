#include "bolts/select/store_field.h"

#include <fmt/core.h>

namespace millrace {

StoreField::StoreField(std::string_view written, const Place& place) : property_(written) {
  if (written.find('/') != std::string_view::npos || !Template(written).isConstant()) {
    written_.emplace(written, place);
  }
}

Result<std::string> StoreField::pathFor(const Message& message,
                                        std::span<const std::string> roots) const {
  std::string scratch;
  if (const auto path = property_.text(message, scratch)) return resolveBeneath(*path, roots);
  if (written_) return written_->resolve(message, roots);
  return Error{fmt::format("the message has no property \"{}\" to give the StoreField file's path",
                           property_.name().view())};
}

}  // namespace millrace
