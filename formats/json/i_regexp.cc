#include "formats/json/i_regexp.h"

#include "formats/regex/engine_options.h"

namespace millrace::json {
namespace {

// The one difference that matters: here a dot skips a carriage return too.
std::string translated(std::string_view pattern) {
  std::string result;
  bool inClass = false;
  for (size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    if (c == '\\') {
      result += pattern.substr(at++, 2);
    } else if (c == '.' && !inClass) {
      result += "[^\\n\\r]";
    } else {
      inClass = c == '[' || (inClass && c != ']');
      result += c;
    }
  }
  return result;
}

}  // namespace

bool IRegexp::matches(std::string_view text, std::string_view pattern, bool whole) {
  if (!engine_ || pattern != pattern_) {
    pattern_ = pattern;
    engine_ = std::make_shared<RE2>(translated(pattern), engineOptions());
  }
  // A pattern that is wrong matches nothing, but one that is only too large might have matched.
  if (engine_->error_code() == RE2::ErrorPatternTooLarge) {
    throw Error{"a regex of the JSONPath can't be used: " + problemOf(*engine_)};
  }
  return engine_->Match(text, 0, text.size(), whole ? RE2::ANCHOR_BOTH : RE2::UNANCHORED, nullptr,
                        0);
}

}  // namespace millrace::json
