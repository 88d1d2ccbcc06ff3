#include "formats/xml/tree_writer.h"

#include <algorithm>
#include <vector>

#include "formats/xml/markup.h"
#include "formats/xml/parser.h"

namespace millrace::xml {
namespace {

void appendName(std::string& out, const xmlNs* space, const xmlChar* name) {
  if (space && space->prefix) out.append(view(space->prefix)) += ':';
  out += view(name);
}

// With entities replaced, an attribute has at most one child.
std::string_view valueOf(const xmlAttr& attribute) {
  return attribute.children ? view(attribute.children->content) : "";
}

void appendAttributes(std::string& out, const xmlNode& element) {
  if (!element.nsDef && !element.properties) return;
  static thread_local std::vector<std::pair<std::string, std::string_view>> sorted;
  sorted.clear();
  for (const xmlNs* space = element.nsDef; space; space = space->next) {
    std::string& name = sorted.emplace_back("xmlns", view(space->href)).first;
    if (space->prefix) name.append(":").append(view(space->prefix));
  }
  for (const xmlAttr* attribute = element.properties; attribute; attribute = attribute->next) {
    appendName(sorted.emplace_back("", valueOf(*attribute)).first, attribute->ns, attribute->name);
  }
  std::ranges::sort(sorted);
  for (const auto& [name, value] : sorted) {
    out.append(" ").append(name).append("=\"");
    appendEscaped(out, value, Within::kAttribute);
    out += '"';
  }
}

void appendMarkup(std::string& out, const xmlNode& node) {
  switch (node.type) {
    case XML_ELEMENT_NODE: break;
    case XML_TEXT_NODE: return appendEscaped(out, view(node.content), Within::kText);
    case XML_COMMENT_NODE: out.append("<!--").append(view(node.content)).append("-->"); return;
    case XML_PI_NODE:
      out.append("<?").append(view(node.name)).append(node.content ? " " : "");
      out.append(view(node.content)).append("?>");
      return;
    default: return;
  }
  out += '<';
  appendName(out, node.ns, node.name);
  appendAttributes(out, node);
  out += node.children ? ">" : "/>";
  if (!node.children) return;
  for (const xmlNode* child = node.children; child; child = child->next) appendMarkup(out, *child);
  out += "</";
  appendName(out, node.ns, node.name);
  out += '>';
}

void appendElement(std::string& out, const xmlNode& element) {
  static thread_local std::vector<Binding> scope;
  scope.clear();
  size_t own = 0;
  for (const xmlNode* at = &element; at->type == XML_ELEMENT_NODE; at = at->parent) {
    for (const xmlNs* space = at->nsDef; space; space = space->next) {
      scope.push_back({view(space->prefix), view(space->href)});
    }
    if (at == &element) own = scope.size();
  }
  const size_t start = out.size();
  appendMarkup(out, element);
  const std::string_view markup = std::string_view(out).substr(start);
  std::string inherited;
  appendInherited(inherited, markup, scope, own);
  if (!inherited.empty()) out.insert(start + markup.find_first_of(" />"), inherited);
}

}  // namespace

void appendItem(std::string& out, const xmlNode& node) {
  switch (node.type) {
    case XML_ELEMENT_NODE: appendElement(out, node); break;
    case XML_TEXT_NODE: out += view(node.content); break;
    case XML_ATTRIBUTE_NODE: out += valueOf(reinterpret_cast<const xmlAttr&>(node)); break;
    case XML_NAMESPACE_DECL: out += view(reinterpret_cast<const xmlNs&>(node).href); break;
    default: appendMarkup(out, node);
  }
}

}  // namespace millrace::xml
