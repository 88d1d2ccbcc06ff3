#include "formats/xml/outline.h"

#include <libxml/chvalid.h>
#include <unicode/utf8.h>

#include <array>
#include <charconv>
#include <cstring>

#include "topology/api/limits.h"
#include "topology/base/byte_block.h"
#include "topology/base/same_name.h"
#include "topology/base/text.h"

namespace millrace::xml {
namespace {

// Past these, the scanner's own searches would be slow.
constexpr uint32_t kMostScannedDeclarations = 64;
constexpr int kMostScannedDepth = 200;

enum Class : uint8_t { kNameStart = 1, kName = 2, kSpace = 4, kPlainText = 8, kPlainValue = 16 };

constexpr std::array<uint8_t, 256> kClasses = [] {
  std::array<uint8_t, 256> classes{};
  for (int c = ' '; c < 0x80; ++c) {
    if (c != '<' && c != '>' && c != '&') classes[c] = kPlainText | kPlainValue;
    if (c == '"' || c == '\'') classes[c] = kPlainText;
    if (c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z')) classes[c] |= kNameStart | kName;
    if (c == '-' || c == '.' || (c >= '0' && c <= '9')) classes[c] |= kName;
  }
  classes['\t'] = classes['\n'] = kSpace | kPlainText;
  classes['\r'] = kSpace;
  classes[' '] |= kSpace;
  return classes;
}();

bool is(char c, Class wanted) {
  return (kClasses[static_cast<uint8_t>(c)] & wanted) != 0;
}

// The text ends with `>`, which is in no class, so this needs no other bound.
const char* skip(const char* at, Class wanted) {
  while (is(*at, wanted)) ++at;
  return at;
}

}  // namespace

// Each step takes a place in the text and gives the place after it, or null to decline. Every
// place that is read lies before `end_`.
class Outline::Scanner {
 public:
  Scanner(Outline& outline, std::string_view text)
      : outline_(outline), nodes_(outline.nodes_), text_(text.data()), end_(text_ + text.size()) {}

  bool document(Encoding encoding) {
    const char* at = withoutBom(rest(text_)).data();
    if (rest(at).starts_with("<?xml ")) at = declaration(at + 5, encoding);
    while (at && at != end_) {
      at = skip(at, kSpace);
      if (rest(at).starts_with("<!--")) {
        at = comment(at);
      } else {
        bool regular = true;
        at = *at == '<' && nodes_.empty() ? element(at, kNoScope, 0, regular) : nullptr;
      }
    }
    return at && !nodes_.empty();
  }

 private:
  std::string_view rest(const char* at) const { return {at, static_cast<size_t>(end_ - at)}; }
  uint32_t offset(const char* at) const { return static_cast<uint32_t>(at - text_); }
  uint32_t count() const { return count_; }

  struct Name {
    const char* start = nullptr;
    uint32_t size = 0;
    uint32_t prefixSize = 0;
  };

  [[gnu::always_inline]] Node& add(Kind kind, const char* begin, uint32_t scope, Name name) {
    const uint32_t place = offset(begin);
    const uint32_t namePlace = name.start ? offset(name.start) : 0;
    Node& node = nodes_.emplace_back();
    node.begin = place;
    node.next = ++count_;
    node.scope = scope;
    node.name = namePlace;
    node.nameSize = static_cast<uint8_t>(name.size);
    node.prefixSize = static_cast<uint8_t>(name.prefixSize);
    node.kind = kind;
    node.plain = node.regular = true;
    return node;
  }

  // Reads ` key="value"`, if that comes next.
  std::string_view setting(const char*& at, std::string_view key) const {
    const char* start = skip(at, kSpace);
    if (start == at || !rest(start).starts_with(key) || start[key.size()] != '=') return {};
    const char* quote = start + key.size() + 1;
    if ((*quote != '"' && *quote != '\'') || !is(quote[1], kName)) return {};
    const char* close = skip(quote + 1, kName);
    if (*close != *quote) return {};
    at = close + 1;
    return {quote + 1, close};
  }

  const char* declaration(const char* at, Encoding encoding) const {
    if (setting(at, "version") != "1.0") return nullptr;
    const std::string_view declared = setting(at, "encoding");
    if (!declared.empty() && !equalsIgnoreAsciiCase(declared, "utf-8") &&
        (encoding != Encoding::kUtf8 || !std::isalpha(declared[0]))) {
      return nullptr;
    }
    const std::string_view standalone = setting(at, "standalone");
    if (!standalone.empty() && standalone != "yes" && standalone != "no") return nullptr;
    at = skip(at, kSpace);
    return rest(at).starts_with("?>") ? at + 2 : nullptr;
  }

  const char* character(const char* at) const {
    int32_t size = 0;
    UChar32 code = 0;
    U8_NEXT(at, size, std::min<ptrdiff_t>(end_ - at, 4), code);
    return xmlIsCharQ(code) ? at + size : nullptr;
  }

  // The content of a comment or CDATA section, and the marker that ends it.
  const char* until(const char* at, std::string_view marker) const {
    const size_t size = rest(at).find(marker);
    if (size == std::string_view::npos) return nullptr;
    for (const char* stop = at + size; at < stop;) {
      at = is(*at, kPlainText) ? at + 1 : character(at);
      if (!at) return nullptr;
    }
    return at + marker.size();
  }

  const char* comment(const char* at) const {
    at = until(at + 4, "--");
    return at && *at == '>' ? at + 1 : nullptr;
  }

  // Its size is 0 if it is no name.
  [[gnu::always_inline]] static Name nameAt(const char* at) {
    if (!is(*at, kNameStart)) return {at};
    const char* stop = skip(at + 1, kName);
    uint32_t prefixSize = 0;
    if (*stop == ':') {
      if (!is(stop[1], kNameStart)) return {at};
      prefixSize = static_cast<uint32_t>(stop + 1 - at);
      stop = skip(stop + 2, kName);
    }
    return {at, stop - at <= UINT8_MAX ? static_cast<uint32_t>(stop - at) : 0, prefixSize};
  }

  // What is not a plain character of text or of an attribute's value.
  const char* special(const char* at, Node& node) const {
    if (*at == '&') {
      char32_t code = 0;
      const size_t size = readReference(rest(at), code);
      node.plain = false;
      if (at[1] == '#' || code == '\'' || (code == '"' && node.kind == Kind::kText)) {
        node.regular = false;
      }
      return size == 0 ? nullptr : at + size;
    }
    if (is(*at, kSpace)) node.plain = node.regular = false;
    if (*at == '>') node.regular = false;
    at = character(at);
    return at == end_ ? nullptr : at;
  }

  [[gnu::always_inline]] const char* skipPlainText(const char* at) const {
    for (; rest(at).size() >= sizeof(ByteBlock); at += sizeof(ByteBlock)) {
      const ByteBlock block = blockAt(at);
      // The bytes are signed, so those above ASCII are less than a space too. One bit tells < from
      // >.
      const uint32_t stops = maskOf((block < ' ') | ((block | 2) == '>') | (block == '&'));
      if (stops != 0) return skip(at + std::countr_zero(stops), kPlainText);
    }
    return skip(at, kPlainText);
  }

  [[gnu::noinline]] const char* text(const char* at, uint32_t scope) {
    Node& node = add(Kind::kText, at, scope, {});
    while (at && at != end_) {
      at = skipPlainText(at);
      if (*at != '<') {
        if (*at == '>' && at[-1] == ']' && at[-2] == ']') return nullptr;
        at = special(at, node);
      } else if (at[1] == '!' && rest(at).starts_with("<![CDATA[")) {
        if (rest(at + 9).starts_with("]]>")) return nullptr;
        node.plain = node.regular = false;
        at = until(at + 9, "]]>");
      } else {
        node.end = offset(at);
        return at;
      }
    }
    return nullptr;
  }

  const char* attribute(const char* at) {
    const Name name = nameAt(at);
    if (name.size == 0) return nullptr;
    Node& node = add(Kind::kAttribute, at, kNoScope, name);
    const char* afterName = at + name.size;
    at = skip(afterName, kSpace);
    if (*at != '=') return nullptr;
    at = skip(at + 1, kSpace);
    const char quote = *at++;
    if (quote != '"' && quote != '\'') return nullptr;
    node.regular = quote == '"' && at == afterName + 2;
    node.begin = offset(at);
    while (*(at = skip(at, kPlainValue)) != quote) {
      at = *at == '<' ? nullptr : special(at, node);
      if (!at) return nullptr;
    }
    node.end = offset(at);
    return at + 1;
  }

  // Makes the attribute a declaration if it is one. libxml2 has rules of its own for odd ones.
  bool declare(uint32_t index, uint32_t& scope) {
    Node& node = nodes_[index];
    if ((node.prefixSize == 0 ? outline_.name(node) : outline_.prefix(node)) != "xmlns")
      return true;
    const std::string_view uri = outline_.spelling(node);
    const std::string_view prefix = outline_.declaredPrefix(node);
    node.kind = Kind::kDeclaration;
    node.scope = std::exchange(scope, index);
    uint32_t inForce = 0;
    for (uint32_t each = scope; each != kNoScope; each = nodes_[each].scope) ++inForce;
    return inForce <= kMostScannedDeclarations && node.plain && !prefix.starts_with("xml") &&
           (prefix.empty() || !uri.empty()) && uri != kXmlNamespace &&
           uri != "http://www.w3.org/2000/xmlns/";
  }

  bool isBound(const Node& node) const {
    return node.prefixSize == 0 || !outline_.namespaceOf(outline_.prefix(node), node.scope).empty();
  }

  // Whether the attributes from `first` on are distinct, and their prefixes declared.
  bool checkAttributes(uint32_t first, uint32_t scope, bool& regular) {
    if (count() - first > kMostAttributes) return false;
    // A name is compared with those before it only if one of them had the same bit.
    uint64_t seen = 0;
    for (uint32_t i = first; i < count(); ++i) {
      Node& node = nodes_[i];
      if (node.kind == Kind::kAttribute) {
        node.scope = scope;
        if (!isBound(node)) return false;
      }
      const std::string_view name = outline_.localName(node);
      const uint64_t bit = uint64_t{1} << (name.front() + 5 * name.back() + 23 * name.size()) % 64;
      for (uint32_t j = (seen & bit) != 0 ? first : i; j < i; ++j) {
        if (sameName(outline_.localName(nodes_[j]), name)) return false;
      }
      seen |= bit;
      regular =
          regular && node.regular && (i == first || outline_.namesAscend(nodes_[i - 1], node));
    }
    return true;
  }

  struct Tag {
    // The `>` or `/` that ends it.
    const char* end = nullptr;
    uint32_t scope = kNoScope;
    bool regular = false;
  };

  [[gnu::noinline]] Tag attributes(const char* at, uint32_t scope) {
    const uint32_t first = count();
    bool regular = true;
    while (is(*at, kSpace)) {
      const char* start = skip(at + 1, kSpace);
      const bool ended = *start == '>' || *start == '/';
      if (ended || *at != ' ' || start != at + 1) regular = false;
      at = ended ? start : attribute(start);
      if (!at || (!ended && !declare(count() - 1, scope))) return {};
    }
    return checkAttributes(first, scope, regular) ? Tag{at, scope, regular} : Tag();
  }

  // A comment, or text that begins with a CDATA section.
  [[gnu::noinline]] const char* exclaimed(const char* at, uint32_t scope) {
    if (rest(at).starts_with("<![CDATA[")) return text(at, scope);
    Node& node = add(Kind::kComment, at, scope, {});
    at = rest(at).starts_with("<!--") ? comment(at) : nullptr;
    if (!at) return nullptr;
    node.end = offset(at);
    return outline_.spelling(node).find('\r') == std::string_view::npos ? at : nullptr;
  }

  // Adds the text at `at` if it is plain and a tag follows. Otherwise it stays where it is.
  [[gnu::always_inline]] const char* plainText(const char* at, uint32_t scope) {
    if (*at == '<') return at;
    const char* stop = skipPlainText(at);
    if (*stop != '<' || stop[1] == '!') return at;
    add(Kind::kText, at, scope, {}).end = offset(stop);
    return stop;
  }

  struct Content {
    const char* end = nullptr;
    bool regular = false;
  };

  // Stops at the parent's end tag.
  [[gnu::noinline]] Content children(const char* at, uint32_t scope, int depth) {
    bool regular = true;
    while (at != end_) {
      at = plainText(at, scope);
      if (*at == '<' && at[1] == '/') return {at, regular};
      if (*at == '<' && at[1] != '!') {
        at = element(at, scope, depth + 1, regular);
      } else {
        at = *at == '<' ? exclaimed(at, scope) : text(at, scope);
        regular &= nodes_.back().regular;
      }
      if (!at) break;
    }
    return {};
  }

  [[gnu::always_inline]] const char* element(const char* at, uint32_t scope, int depth,
                                             bool& allRegular) {
    const Name name = nameAt(at + 1);
    if (name.size == 0 || depth > mostDepth_) return nullptr;
    const uint32_t index = count();
    add(Kind::kElement, at, scope, name);
    at += 1 + name.size;
    bool regular = true;
    if (*at != '>') {
      const Tag tag = attributes(at, scope);
      if (!tag.end) return nullptr;
      at = tag.end;
      scope = tag.scope;
      regular = tag.regular;
    }
    if (*at == '>') {
      const char* content = at + 1;
      if (content == end_) return nullptr;
      at = plainText(content, scope);
      if (*at != '<' || at[1] != '/') {
        const Content others = children(at, scope, depth);
        if (!others.end) return nullptr;
        at = others.end;
        regular &= others.regular;
      }
      regular &= at != content;
      at += 2;
      if (rest(at).size() <= name.size || !sameName({at, name.size}, {name.start, name.size}))
        return nullptr;
      at += name.size;
      if (*at != '>') {
        regular = false;
        at = skip(at, kSpace);
      }
    } else if (*at++ != '/') {
      return nullptr;
    }
    Node& node = nodes_[index];
    node.end = offset(at + 1);
    node.next = count();
    node.scope = scope;
    node.regular = regular;
    allRegular &= regular;
    return *at == '>' && (name.prefixSize == 0 || isBound(node)) ? at + 1 : nullptr;
  }

  const Outline& outline_;
  std::vector<Node>& nodes_;
  const char* text_;
  const char* end_;
  uint32_t count_ = 0;
  const int mostDepth_ =
      std::min(kMostScannedDepth, static_cast<int>(most(LimitKey::kXmlDepth)) - 1);
};

bool Outline::scan(std::string_view text, Encoding encoding) {
  while (!text.empty() && is(text.back(), kSpace)) text.remove_suffix(1);
  text_ = text.data();
  nodes_.clear();
  return text.ends_with('>') && text.size() <= INT32_MAX && Scanner(*this, text).document(encoding);
}

std::string_view Outline::namespaceOf(std::string_view prefix, uint32_t scope) const {
  for (; scope != kNoScope; scope = nodes_[scope].scope) {
    if (sameName(declaredPrefix(nodes_[scope]), prefix)) return spelling(nodes_[scope]);
  }
  return prefix == "xml" ? kXmlNamespace : "";
}

size_t readReference(std::string_view text, char32_t& character) {
  static constexpr std::pair<std::string_view, char> kNamed[] = {
      {"&amp;", '&'}, {"&lt;", '<'}, {"&gt;", '>'}, {"&quot;", '"'}, {"&apos;", '\''}};
  for (const auto& [spelling, meant] : kNamed) {
    if (!text.starts_with(spelling)) continue;
    character = meant;
    return spelling.size();
  }
  if (!text.starts_with("&#")) return 0;
  text = text.substr(0, 12);
  const bool hex = text.starts_with("&#x");
  uint32_t code = 0;
  const char* end = text.data() + text.size();
  const char* stop = std::from_chars(text.data() + (hex ? 3 : 2), end, code, hex ? 16 : 10).ptr;
  character = code;
  return stop != end && *stop == ';' && xmlIsCharQ(code) ? stop + 1 - text.data() : 0;
}

}  // namespace millrace::xml
