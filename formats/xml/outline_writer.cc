#include "formats/xml/outline_writer.h"

#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "formats/xml/markup.h"

namespace millrace::xml {
namespace {

using Kind = Outline::Kind;
using Node = Outline::Node;

void appendDecoded(std::string& out, std::string_view spelled, Kind kind) {
  bool inCdata = false;
  for (size_t at = 0; at < spelled.size();) {
    const char c = spelled[at];
    if (c == '&' && !inCdata) {
      char32_t character = 0;
      at += readReference(spelled.substr(at), character);
      char bytes[U8_MAX_LENGTH];
      size_t size = 0;
      U8_APPEND_UNSAFE(bytes, size, character);
      out.append(bytes, size);
    } else if (inCdata ? spelled.substr(at).starts_with("]]>") : c == '<') {
      at += inCdata ? 3 : 9;
      inCdata = !inCdata;
    } else if (c == '\r' || c == '\n' || c == '\t') {
      at += spelled.substr(at).starts_with("\r\n") ? 2 : 1;
      out += kind != Kind::kText ? ' ' : c == '\r' ? '\n' : c;
    } else {
      out += c;
      ++at;
    }
  }
}

void appendValue(std::string& out, const Outline& outline, const Node& node) {
  if (node.plain) {
    out += outline.spelling(node);
  } else {
    appendDecoded(out, outline.spelling(node), node.kind);
  }
}

void appendEscapedValue(std::string& out, const Outline& outline, const Node& node) {
  if (node.regular) {
    out += outline.spelling(node);
    return;
  }
  static thread_local std::string value;
  value.clear();
  appendValue(value, outline, node);
  appendEscaped(out, value, node.kind == Kind::kText ? Within::kText : Within::kAttribute);
}

// Gives the index of the element's first child, or its `next` if it has none.
uint32_t afterAttributes(const Outline& outline, uint32_t element) {
  const Node* nodes = outline.nodes().data();
  uint32_t at = element + 1;
  while (at < nodes[element].next &&
         (nodes[at].kind == Kind::kAttribute || nodes[at].kind == Kind::kDeclaration)) {
    ++at;
  }
  return at;
}

// Valid until the next call. It starts from the last order, since siblings are mostly alike.
std::span<const uint8_t> orderOf(const Outline& outline, const Node* attributes, uint32_t count) {
  static thread_local std::array<uint8_t, Outline::kMostAttributes> positions;
  static thread_local uint32_t lastCount = 0;
  const auto order = std::span(positions).first(count);
  if (count == 0) return order;
  if (std::exchange(lastCount, count) != count) std::iota(order.begin(), order.end(), 0);
  const auto ascend = [&](uint8_t a, uint8_t b) {
    return outline.namesAscend(attributes[a], attributes[b]);
  };
  if (!std::ranges::is_sorted(order, ascend)) std::ranges::sort(order, ascend);
  return order;
}

void appendMarkup(std::string& out, const Outline& outline, uint32_t index) {
  const Node* nodes = outline.nodes().data();
  const Node& node = nodes[index];
  if (node.regular || node.kind != Kind::kElement) return appendEscapedValue(out, outline, node);

  const uint32_t firstChild = afterAttributes(outline, index);
  const Node* attributes = &node + 1;
  (out += '<') += outline.name(node);
  for (const uint8_t position : orderOf(outline, attributes, firstChild - index - 1)) {
    const Node* attribute = attributes + position;
    out += ' ';
    if (attribute->regular) {
      out.append(outline.name(*attribute).data(), attribute->end + 1 - attribute->name);
      continue;
    }
    ((out += outline.name(*attribute)) += '=') += '"';
    appendEscapedValue(out, outline, *attribute);
    out += '"';
  }
  if (firstChild == node.next) {
    out += "/>";
    return;
  }
  out += '>';
  for (uint32_t child = firstChild; child < node.next; child = nodes[child].next) {
    appendMarkup(out, outline, child);
  }
  (((out += '<') += '/') += outline.name(node)) += '>';
}

// The declarations that the element's `markup` needs from its ancestors.
std::string_view inheritedBy(const Outline& outline, uint32_t element, std::string_view markup) {
  const Node* nodes = outline.nodes().data();
  if (nodes[element].scope == Outline::kNoScope) return {};
  static thread_local std::vector<Binding> scope;
  static thread_local std::string inherited;
  scope.clear();
  inherited.clear();
  size_t own = 0;
  for (uint32_t at = nodes[element].scope; at != Outline::kNoScope; at = nodes[at].scope) {
    scope.push_back({outline.declaredPrefix(nodes[at]), outline.spelling(nodes[at])});
    if (at > element) ++own;
  }
  appendInherited(inherited, markup, scope, own);
  return inherited;
}

}  // namespace

std::string_view stringValue(const Outline& outline, uint32_t index, std::string& scratch) {
  const Node* nodes = outline.nodes().data();
  const bool isElement = nodes[index].kind == Kind::kElement;
  const uint32_t first = isElement ? afterAttributes(outline, index) : index;
  const uint32_t end = nodes[index].next;
  const auto counts = [&](const Node& node) { return !isElement || node.kind == Kind::kText; };
  if (first + 1 == end && nodes[first].plain && counts(nodes[first])) {
    return outline.spelling(nodes[first]);
  }
  scratch.clear();
  for (uint32_t at = first; at < end; ++at) {
    if (counts(nodes[at])) appendValue(scratch, outline, nodes[at]);
  }
  return scratch;
}

void addAnyItem(const Outline& outline, uint32_t index, Selection& out) {
  const Node& node = outline.nodes()[index];
  const std::string_view spelled = outline.spelling(node);
  std::string& buffer = out.buffer();
  if (node.kind != Kind::kElement) {
    if (node.plain) return out.addSlice(spelled);
    appendValue(buffer, outline, node);
  } else if (node.regular) {
    const std::string_view inherited = inheritedBy(outline, index, spelled);
    if (inherited.empty()) return out.addSlice(spelled);
    const size_t split = 1 + node.nameSize;
    buffer.append(spelled, 0, split).append(inherited).append(spelled, split);
  } else {
    const size_t start = buffer.size();
    appendMarkup(buffer, outline, index);
    const auto inherited = inheritedBy(outline, index, std::string_view(buffer).substr(start));
    if (!inherited.empty()) buffer.insert(start + 1 + node.nameSize, inherited);
  }
  out.addWritten();
}

}  // namespace millrace::xml
