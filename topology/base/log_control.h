#pragma once

#include <string_view>

#include "topology/base/result.h"

// The log as the owner of a process sees it. Once a warning or an error has come five times in ten
// seconds, the rest are counted, and then given as one line.
namespace millrace::log {

// `text` or `json`. Until it is set, MILLRACE_LOG_FORMAT decides.
Result<> setFormat(std::string_view name);

// Writes the counts whose ten seconds are over. Any line does so too.
void sumUpRepeats();

// At its end, it writes all the counts that are left.
struct RepeatsScope {
  ~RepeatsScope();
};

}  // namespace millrace::log
