#include "bolts/action/format/letter_case.h"

#include <unicode/bytestream.h>
#include <unicode/casemap.h>

#include "topology/base/text.h"

namespace millrace {

std::string inLetterCase(std::string_view text, LetterCase wanted) {
  if (wanted == LetterCase::kAsItIs) return std::string(text);
  std::string changed;
  if (isAscii(text)) {
    const char first = wanted == LetterCase::kUpper ? 'a' : 'A';
    changed = text;
    for (char& c : changed) c ^= static_cast<uint8_t>(c - first) < 26 ? 0x20 : 0;
    return changed;
  }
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
