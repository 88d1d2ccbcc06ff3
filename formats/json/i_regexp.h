#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace millrace::json {

// Matches by an RFC 9485 pattern, compiling it only when it differs from the last one.
class IRegexp {
 public:
  // A wrong pattern matches nothing, as RFC 9535 says.
  bool matches(std::string_view text, std::string_view pattern, bool whole);

 private:
  std::string pattern_;
  std::shared_ptr<const re2::RE2> engine_;
};

}  // namespace millrace::json
