#include "topology/base/text.h"

#include <fmt/format.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "topology/base/byte_block.h"

namespace millrace {
namespace {

char lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

std::string foldKey(std::string_view key) {
  std::string folded;
  for (const char c : key) {
    if (c != '_' && c != '-' && c != '.') folded += lower(c);
  }
  return folded;
}

// Edit distance, with a swap of neighbours counting as one edit.
size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      const size_t replaced = cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, replaced});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

// The character at `at`, which moves past it; negative for an invalid sequence.
UChar32 nextCharacter(std::string_view text, size_t& at) {
  UChar32 character = 0;
  U8_NEXT(text.data(), at, text.size(), character);
  return character;
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::string_view withoutBom(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

bool equalsIgnoreAsciiCase(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, lower, lower);
}

bool isAscii(std::string_view text) {
  constexpr size_t kBlock = sizeof(ByteBlock);
  if (text.size() < kBlock) {
    return std::ranges::none_of(text, [](char byte) { return (byte & 0x80) != 0; });
  }
  // The last block overlaps those before it.
  ByteBlock seen = blockAt(text.data() + text.size() - kBlock);
  size_t at = 0;
  for (; at + 4 * kBlock <= text.size(); at += 4 * kBlock) {
    const char* const from = text.data() + at;
    seen |= (blockAt(from) | blockAt(from + kBlock)) |
            (blockAt(from + 2 * kBlock) | blockAt(from + 3 * kBlock));
  }
  for (; at + kBlock < text.size(); at += kBlock) seen |= blockAt(text.data() + at);
  return maskOf(seen) == 0;
}

bool isUtf8(std::string_view text) {
  if (isAscii(text)) return true;
  size_t at = 0;
  while (at < text.size()) {
    uint64_t words[4];
    if (text.size() - at >= sizeof words) {
      std::memcpy(words, text.data() + at, sizeof words);
      if (((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080) == 0) {
        at += sizeof words;
        continue;
      }
    }
    for (const size_t end = std::min(at + sizeof words, text.size()); at < end;) {
      if ((text[at] & 0x80) == 0) {
        ++at;
      } else if (nextCharacter(text, at) < 0) {
        return false;
      }
    }
  }
  return true;
}

bool sameKey(std::string_view left, std::string_view right) {
  return foldKey(left) == foldKey(right);
}

std::optional<std::string> nearest(std::string_view typed,
                                   std::span<const std::string> candidates) {
  const std::string folded = foldKey(typed);
  size_t best = folded.size() < 6 ? 2 : 3;
  std::optional<std::string> found;
  for (const std::string& candidate : candidates) {
    const std::string other = foldKey(candidate);
    if (folded.size() > other.size() + best) continue;
    if (const size_t distance = editDistance(folded, other); distance < best) {
      best = distance;
      found = candidate;
    }
  }
  return found;
}

std::string suggestion(std::string_view typed, std::span<const std::string> candidates) {
  if (const auto near = nearest(typed, candidates)) {
    return fmt::format("did you mean \"{}\"?", *near);
  }
  if (candidates.empty()) return "there are none";
  return fmt::format("expected one of: {}", fmt::join(candidates, ", "));
}

std::string printable(std::string_view text) {
  std::string safe;
  for (size_t at = 0; at < text.size();) {
    const size_t start = at;
    const UChar32 character = nextCharacter(text, at);
    const std::string_view bytes = text.substr(start, at - start);
    if (character == '\n') {
      safe += "\\n";
    } else if (character < 0x20 || (character >= 0x7f && character < 0xa0)) {
      for (const char byte : bytes) safe += fmt::format("\\x{:02x}", static_cast<uint8_t>(byte));
    } else {
      safe += bytes;
    }
  }
  return safe;
}

std::string excerpt(std::string_view text, size_t limit) {
  if (text.size() <= limit) return std::string(text);
  while (limit > 0 && U8_IS_TRAIL(text[limit])) --limit;
  return std::string(text.substr(0, limit)) + "...";
}

}  // namespace millrace
