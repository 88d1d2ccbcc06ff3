#include "formats/xml/element.h"

namespace millrace::xml {
namespace {

std::string textOf(const xmlNode* first) {
  std::string text;
  for (const xmlNode* node = first; node != nullptr; node = node->next) {
    if (node->type == XML_TEXT_NODE) text += view(node->content);
  }
  return text;
}

Element copyOf(const xmlNode* node) {
  Element element{.name = std::string(view(node->name)),
                  .text = textOf(node->children),
                  .line = static_cast<int>(xmlGetLineNo(node))};
  for (const xmlAttr* each = node->properties; each != nullptr; each = each->next) {
    element.attributes.emplace_back(view(each->name), textOf(each->children));
  }
  for (const xmlNode* child = node->children; child != nullptr; child = child->next) {
    if (child->type == XML_ELEMENT_NODE) element.children.push_back(copyOf(child));
  }
  return element;
}

}  // namespace

Result<Element> parseElement(std::string_view text, Encoding encoding) {
  const Result<Ref<Tree>> tree = parseTree(text, encoding);
  if (!tree) return tree.error();
  return copyOf(xmlDocGetRootElement((*tree)->document));
}

}  // namespace millrace::xml
