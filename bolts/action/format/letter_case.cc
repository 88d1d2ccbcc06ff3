#include "bolts/action/format/letter_case.h"

#include <unicode/bytestream.h>
#include <unicode/casemap.h>

namespace millrace {

std::string inLetterCase(std::string_view text, LetterCase wanted) {
  if (wanted == LetterCase::kAsItIs) return std::string(text);
  std::string changed;
  icu::StringByteSink<std::string> sink(&changed, static_cast<int32_t>(text.size()));
  const icu::StringPiece source(text.data(), static_cast<int32_t>(text.size()));
  UErrorCode status = U_ZERO_ERROR;
  if (wanted == LetterCase::kUpper) {
    icu::CaseMap::utf8ToUpper("", 0, source, sink, nullptr, status);
  } else {
    icu::CaseMap::utf8ToLower("", 0, source, sink, nullptr, status);
  }
  return changed;
}

}  // namespace millrace
