#include "topology/base/escape.h"

#include <unicode/utf8.h>

#include <array>
#include <cstdint>

namespace millrace {
namespace {

constexpr std::string_view kReplacement = "\xEF\xBF\xBD";
constexpr std::string_view kHexDigits = "0123456789ABCDEF";

using ByteSet = std::array<bool, 256>;

constexpr ByteSet printableAsciiExcept(std::string_view excluded) {
  ByteSet set{};
  for (size_t byte = 0x20; byte < 0x80; ++byte) set[byte] = true;
  for (const char c : excluded) set[static_cast<uint8_t>(c)] = false;
  return set;
}

// Copies runs of `plain` bytes whole. `replace` gives what stands for any other character, which
// is negative if invalid, or nothing to keep it.
template <class Replace>
void appendEscaped(std::string& out, std::string_view text, const ByteSet& plain, Replace replace) {
  const auto isPlain = [&](size_t at) -> int { return plain[static_cast<uint8_t>(text[at])]; };
  size_t copied = 0;
  for (size_t at = 0; at < text.size();) {
    while (at + 4 <= text.size() &&
           (isPlain(at) & isPlain(at + 1) & isPlain(at + 2) & isPlain(at + 3)) != 0) {
      at += 4;
    }
    while (at < text.size() && isPlain(at) != 0) ++at;
    if (at == text.size()) break;
    const size_t start = at;
    UChar32 character = 0;
    U8_NEXT(text.data(), at, text.size(), character);
    if (const std::string_view replacement = replace(character); !replacement.empty()) {
      out.append(text.data() + copied, start - copied).append(replacement);
      copied = at;
    }
  }
  out.append(text.substr(copied));
}

}  // namespace

void appendXmlEscaped(std::string& out, std::string_view text) {
  static constexpr ByteSet kPlain = printableAsciiExcept("<>&\"'");
  appendEscaped(out, text, kPlain, [](UChar32 character) -> std::string_view {
    switch (character) {
      case '<': return "&lt;";
      case '>': return "&gt;";
      case '&': return "&amp;";
      case '"': return "&quot;";
      case '\'': return "&apos;";
      // A parser would turn these into spaces in an attribute.
      case '\t': return "&#9;";
      case '\n': return "&#10;";
      case '\r': return "&#13;";
      case 0xFFFE:
      case 0xFFFF: return kReplacement;
      default: return character < 0x20 ? kReplacement : "";
    }
  });
}

void appendJsonEscaped(std::string& out, std::string_view text) {
  static constexpr ByteSet kPlain = printableAsciiExcept("\"\\");
  char control[] = "\\u0000";
  appendEscaped(out, text, kPlain, [&](UChar32 character) -> std::string_view {
    switch (character) {
      case '"': return "\\\"";
      case '\\': return "\\\\";
      case '\t': return "\\t";
      case '\n': return "\\n";
      case '\r': return "\\r";
      default: break;
    }
    if (character < 0) return kReplacement;
    if (character >= 0x20) return "";
    control[4] = kHexDigits[character >> 4];
    control[5] = kHexDigits[character & 15];
    return {control, 6};
  });
}

void appendUrlEscaped(std::string& out, std::string_view text) {
  static constexpr ByteSet kPlain = printableAsciiExcept(" !\"#$%&'()*+,/:;<=>?@[\\]^`{|}\x7f");
  for (const char c : text) {
    const auto byte = static_cast<uint8_t>(c);
    if (kPlain[byte]) {
      out += c;
    } else {
      out.append({'%', kHexDigits[byte >> 4], kHexDigits[byte & 15]});
    }
  }
}

}  // namespace millrace
