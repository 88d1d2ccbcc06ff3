#pragma once

#include <re2/re2.h>

namespace millrace {

inline RE2::Options engineOptions() {
  RE2::Options options;
  options.set_log_errors(false);
  // A ceiling, not a reservation. Unicode's `\w` is large, and `\w{1,255}` must compile.
  options.set_max_mem(int64_t{32} << 20);
  return options;
}

}  // namespace millrace
