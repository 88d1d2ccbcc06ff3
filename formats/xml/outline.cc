#include "formats/xml/outline.h"

#include <libxml/chvalid.h>
#include <unicode/utf8.h>

#include <array>
#include <charconv>
#include <cstring>

#include "topology/api/limits.h"
#include "topology/base/byte_block.h"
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
        at = *at == '<' && nodes_.empty() ? element(at, kNoScope, 0) : nullptr;
      }
    }
    return at && !nodes_.empty();
  }

 private:
  std::string_view rest(const char* at) const { return {at, static_cast<size_t>(end_ - at)}; }
  uint32_t offset(const char* at) const { return static_cast<uint32_t>(at - text_); }
  uint32_t count() const { return static_cast<uint32_t>(nodes_.size()); }

  Node& add(Kind kind, const char* begin, uint32_t scope) {
    return nodes_.emplace_back(
        Node{offset(begin), 0, count() + 1, scope, 0, 0, 0, kind, true, true});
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

  const char* name(const char* at, Node& node) const {
    if (!is(*at, kNameStart)) return nullptr;
    const char* stop = skip(at + 1, kName);
    if (*stop == ':') {
      if (!is(stop[1], kNameStart)) return nullptr;
      node.prefixSize = static_cast<uint8_t>(stop + 1 - at);
      stop = skip(stop + 2, kName);
    }
    node.name = offset(at);
    node.nameSize = static_cast<uint8_t>(stop - at);
    return stop - at <= UINT8_MAX ? stop : nullptr;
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

  const char* skipPlainText(const char* at) const {
    for (; rest(at).size() >= sizeof(ByteBlock); at += sizeof(ByteBlock)) {
      const ByteBlock block = blockAt(at);
      // The bytes are signed, so those above ASCII are less than a space too.
      const ByteBlock stops = (block < ' ') | (block == '<') | (block == '>') | (block == '&');
      if (anyOf(stops)) return skip(at + firstOf(stops), kPlainText);
    }
    return skip(at, kPlainText);
  }

  const char* text(const char* at, uint32_t scope) {
    Node& node = add(Kind::kText, at, scope);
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
    Node& node = add(Kind::kAttribute, at, kNoScope);
    const char* afterName = name(at, node);
    if (!afterName) return nullptr;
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
    return ++declarations_ <= kMostScannedDeclarations && node.plain &&
           !prefix.starts_with("xml") && (prefix.empty() || !uri.empty()) && uri != kXmlNamespace &&
           uri != "http://www.w3.org/2000/xmlns/";
  }

  bool isBound(const Node& node) const {
    return node.prefixSize == 0 || !outline_.namespaceOf(outline_.prefix(node), node.scope).empty();
  }

  // Whether the attributes from `first` on are distinct, and their prefixes declared.
  bool checkAttributes(uint32_t first, uint32_t scope, bool& regular) {
    if (count() - first > kMostAttributes) return false;
    for (uint32_t i = first; i < count(); ++i) {
      Node& node = nodes_[i];
      if (node.kind == Kind::kAttribute) {
        node.scope = scope;
        if (!isBound(node)) return false;
      }
      for (uint32_t j = first; j < i; ++j) {
        if (outline_.localName(nodes_[j]) == outline_.localName(node)) return false;
      }
      regular = regular && node.regular &&
                (i == first || outline_.name(nodes_[i - 1]) < outline_.name(node));
    }
    return true;
  }

  // Stops at the `>` or `/` that ends the tag.
  const char* attributes(const char* at, uint32_t& scope, bool& regular) {
    const uint32_t first = count();
    while (is(*at, kSpace)) {
      const char* start = skip(at + 1, kSpace);
      const bool ended = *start == '>' || *start == '/';
      if (ended || *at != ' ' || start != at + 1) regular = false;
      at = ended ? start : attribute(start);
      if (!at || (!ended && !declare(count() - 1, scope))) return nullptr;
    }
    return checkAttributes(first, scope, regular) ? at : nullptr;
  }

  // Stops at the parent's end tag.
  const char* children(const char* at, uint32_t scope, int depth, bool& regular) {
    while (at != end_) {
      const uint32_t child = count();
      if (*at != '<' || (at[1] == '!' && rest(at).starts_with("<![CDATA["))) {
        at = text(at, scope);
      } else if (at[1] == '/') {
        return at;
      } else if (at[1] != '!') {
        at = element(at, scope, depth + 1);
      } else {
        Node& node = add(Kind::kComment, at, scope);
        at = rest(at).starts_with("<!--") ? comment(at) : nullptr;
        if (!at) return nullptr;
        node.end = offset(at);
        if (outline_.spelling(node).find('\r') != std::string_view::npos) return nullptr;
      }
      if (!at) return nullptr;
      regular &= nodes_[child].regular;
    }
    return nullptr;
  }

  const char* element(const char* at, uint32_t scope, int depth) {
    const uint32_t index = count();
    const uint32_t outerDeclarations = declarations_;
    const char* nameStart = at + 1;
    at = name(nameStart, add(Kind::kElement, at, scope));
    if (!at || depth > mostDepth_) return nullptr;
    const std::string_view tag(nameStart, at);
    bool regular = true;
    if (*at != '>') at = attributes(at, scope, regular);
    if (!at) return nullptr;
    if (*at == '>') {
      const char* content = at + 1;
      at = children(content, scope, depth, regular);
      if (!at || !sameName(rest(at + 2).substr(0, tag.size()), tag)) return nullptr;
      regular = regular && at != content && at[2 + tag.size()] == '>';
      at = skip(at + 2 + tag.size(), kSpace);
    } else if (*at++ != '/') {
      return nullptr;
    }
    declarations_ = outerDeclarations;
    Node& node = nodes_[index];
    node.end = offset(at + 1);
    node.next = count();
    node.scope = scope;
    node.regular = regular;
    return *at == '>' && isBound(node) ? at + 1 : nullptr;
  }

  const Outline& outline_;
  std::vector<Node>& nodes_;
  const char* text_;
  const char* end_;
  uint32_t declarations_ = 0;
  const int mostDepth_ = std::min(kMostScannedDepth, static_cast<int>(most(Limit::kXmlDepth)) - 1);
};

bool Outline::scan(std::string_view text, Encoding encoding) {
  while (!text.empty() && is(text.back(), kSpace)) text.remove_suffix(1);
  text_ = text.data();
  nodes_.clear();
  return text.ends_with('>') && text.size() <= INT32_MAX && Scanner(*this, text).document(encoding);
}

std::string_view Outline::namespaceOf(std::string_view prefix, uint32_t scope) const {
  for (; scope != kNoScope; scope = nodes_[scope].scope) {
    if (declaredPrefix(nodes_[scope]) == prefix) return spelling(nodes_[scope]);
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
