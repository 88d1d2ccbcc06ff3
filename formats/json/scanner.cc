#include "formats/json/scanner.h"

#include <unicode/utf16.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "topology/api/limits.h"
#include "topology/base/byte_block.h"

namespace millrace::json {
namespace {

constexpr uint64_t kMostScannedDepth = 200;
// RapidJSON refuses a number that is too large for a double, which none within these can be.
constexpr ptrdiff_t kMostNumberBytes = 100;
constexpr ptrdiff_t kMostExponentDigits = 2;

bool isSpace(char c) {
  return static_cast<uint8_t>(c) <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t');
}

// Whether it stands for itself in a string.
bool isPlain(char c) {
  static constexpr auto kPlain = [] {
    std::array<bool, 256> plain{};
    for (size_t byte = ' '; byte < plain.size(); ++byte) plain[byte] = byte != '"' && byte != '\\';
    return plain;
  }();
  return kPlain[static_cast<uint8_t>(c)];
}

bool isDigit(char c) {
  return c >= '0' && c <= '9';
}

// The text ends with a bracket, so these need no other bound.
[[gnu::always_inline]] inline const char* skipSpace(const char* at) {
  while (isSpace(*at)) [[unlikely]]
    ++at;
  return at;
}

// Null if there is none.
[[gnu::always_inline]] inline const char* skipDigits(const char* at) {
  if (!isDigit(*at)) return nullptr;
  while (isDigit(*++at)) {
  }
  return at;
}

[[gnu::always_inline]] inline const char* skipNumber(const char* start) {
  const char* at = start + (*start == '-' ? 1 : 0);
  at = *at == '0' ? at + 1 : skipDigits(at);
  if (at && *at == '.') at = skipDigits(at + 1);
  if (at && (*at | 0x20) == 'e') {
    const char* exponent = at + (at[1] == '+' || at[1] == '-' ? 2 : 1);
    at = skipDigits(exponent);
    if (at && at - exponent > kMostExponentDigits) return nullptr;
  }
  return at && at - start <= kMostNumberBytes ? at : nullptr;
}

// Each step takes a place in the text and gives the place after it, or null to decline.
class Scanner {
 public:
  Scanner(std::string_view text, std::vector<Node>& nodes)
      : nodes_(nodes),
        text_(text.data()),
        end_(text_ + text.size()),
        lastQuote_(text_ + std::min(text.rfind('"'), text.size())) {}

  bool document() {
    return value(skipSpace(text_), {}, std::min(kMostScannedDepth, most(LimitKey::kJsonDepth))) ==
           end_;
  }

 private:
  struct Key {
    uint32_t begin = 0;
    uint32_t size = 0;
  };

  std::string_view rest(const char* at) const { return {at, end_}; }
  uint32_t offset(const char* at) const { return static_cast<uint32_t>(at - text_); }

  [[gnu::always_inline]] Node& add(Type type, const char* begin, const char* end, Key key) {
    Node& node = nodes_.emplace_back();
    node.set(type, offset(begin), static_cast<uint32_t>(end - begin), key.begin, key.size);
    return node;
  }

  // Stops at a quote, a backslash, a control character or the text's last byte.
  [[gnu::always_inline]] const char* skipPlain(const char* at) const {
    for (; end_ - at > static_cast<ptrdiff_t>(sizeof(ByteBlock)); at += sizeof(ByteBlock)) {
      const ByteBlock block = blockAt(at);
      const uint32_t stops = maskOf((block == '"') | (block == '\\') | ((block & ~0x1F) == 0));
      if (stops != 0) return at + std::countr_zero(stops);
    }
    while (at + 1 != end_ && isPlain(*at)) ++at;
    return at;
  }

  // Reads `\u` and four digits.
  const char* codeUnit(const char* at, uint16_t& unit) const {
    constexpr size_t kSize = 6;
    if (rest(at).size() <= kSize || at[0] != '\\' || at[1] != 'u') return nullptr;
    return std::from_chars(at + 2, at + kSize, unit, 16).ptr == at + kSize ? at + kSize : nullptr;
  }

  const char* escape(const char* at) const {
    switch (at[1]) {
      case '"':
      case '\\':
      case '/':
      case 'b':
      case 'f':
      case 'n':
      case 'r':
      case 't': return at + 2;
      default: break;
    }
    uint16_t unit = 0;
    at = codeUnit(at, unit);
    if (!at || !U16_IS_SURROGATE(unit)) return at;
    at = U16_IS_LEAD(unit) ? codeUnit(at, unit) : nullptr;
    return U16_IS_TRAIL(unit) ? at : nullptr;
  }

  [[gnu::noinline]] const char* escapedString(const char* start, const char* at, Key key) {
    while (*at == '\\') {
      at = escape(at);
      if (!at) return nullptr;
      if (*at != '\\') at = skipPlain(at);
    }
    if (*at != '"') return nullptr;
    add(Type::kString, start, at, key).spelling = Node::Spelling::kEscaped;
    return at + 1;
  }

  const char* word(const char* at, std::string_view spelled, Type type, Key key) {
    if (!rest(at).starts_with(spelled)) return nullptr;
    add(type, at, at + spelled.size(), key);
    return at + spelled.size();
  }

  [[gnu::always_inline]] const char* value(const char* at, Key key, uint64_t levels) {
    if (*at == '"') {
      const char* close = skipPlain(++at);
      if (*close != '"') return escapedString(at, close, key);
      add(Type::kString, at, close, key);
      return close + 1;
    }
    if (*at <= '9') {
      const char* end = skipNumber(at);
      if (end) add(Type::kNumber, at, end, key);
      return end;
    }
    if (*at == '{') return container<Type::kObject>(at, key, levels);
    if (*at == '[') return container<Type::kArray>(at, key, levels);
    if (*at == 'n') return word(at, "null", Type::kNull, key);
    return word(at, *at == 't' ? "true" : "false", Type::kBoolean, key);
  }

  // Stops at the member's value.
  [[gnu::always_inline]] const char* readKey(const char* at, Key& key) const {
    if (*at != '"' || at >= lastQuote_) return nullptr;
    // Keys recur, so the processor foresees this loop's end, and need not wait to learn it.
    const char* close = ++at;
    while (isPlain(*close)) ++close;
    if (*close != '"') return nullptr;
    key = {offset(at), static_cast<uint32_t>(close - at)};
    at = skipSpace(close + 1);
    return *at == ':' ? skipSpace(at + 1) : nullptr;
  }

  template <Type kType>
  [[gnu::noinline]] const char* container(const char* start, Key ownKey, uint64_t levels) {
    constexpr char kCloser = kType == Type::kObject ? '}' : ']';
    if (levels == 0) return nullptr;
    const ptrdiff_t index = &add(kType, start, start, ownKey) - nodes_.data();
    uint32_t count = 0;
    const char* at = skipSpace(start + 1);
    for (bool hasMore = *at != kCloser; hasMore; ++count) {
      Key key;
      if constexpr (kType == Type::kObject) {
        at = readKey(at, key);
        if (!at) return nullptr;
      }
      at = value(at, key, levels - 1);
      if (!at || at == end_) return nullptr;
      at = skipSpace(at);
      hasMore = *at == ',';
      if (hasMore) at = skipSpace(at + 1);
    }
    Node& node = nodes_[index];
    node.size = static_cast<uint32_t>(at + 1 - start);
    node.span = static_cast<uint32_t>(nodes_.size() - index);
    node.memberCount = count;
    return *at == kCloser ? at + 1 : nullptr;
  }

  std::vector<Node>& nodes_;
  const char* const text_;
  const char* const end_;
  const char* const lastQuote_;
};

}  // namespace

bool scan(std::string_view text, std::vector<Node>& nodes) {
  while (!text.empty() && isSpace(text.back())) text.remove_suffix(1);
  return (text.ends_with('}') || text.ends_with(']')) && Scanner(text, nodes).document();
}

}  // namespace millrace::json
