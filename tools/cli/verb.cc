#include "tools/cli/verb.h"

#include <fmt/core.h>

#include "topology/base/text.h"

namespace millrace {

std::vector<VerbEntry>& verbs() {
  static std::vector<VerbEntry> registered;
  return registered;
}

ExitStatus complain(ExitStatus status, std::string_view message) {
  fmt::print(stderr, "millrace: {}\n", printable(message));
  return status;
}

}  // namespace millrace
