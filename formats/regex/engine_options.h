#pragma once

#include <re2/re2.h>

#include "topology/api/limits.h"

namespace millrace {

inline RE2::Options engineOptions() {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_max_mem(static_cast<int64_t>(most(LimitKey::kRegexBytes)));
  return options;
}

// Why it did not compile.
inline std::string problemOf(const RE2& engine) {
  if (engine.error_code() != RE2::ErrorPatternTooLarge) return engine.error();
  return "it needs more memory than " + wordingOf(LimitKey::kRegexBytes);
}

}  // namespace millrace
