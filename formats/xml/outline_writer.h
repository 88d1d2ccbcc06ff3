#pragma once

#include "formats/selection.h"
#include "formats/xml/outline.h"

namespace millrace::xml {

// XPath's string value of a node. It may point into the text or `scratch`.
std::string_view stringValue(const Outline& outline, uint32_t index, std::string& scratch);

void addAnyItem(const Outline& outline, uint32_t index, Selection& out);

// Adds the same item that `appendItem` makes of libxml2's node, as a slice wherever it can.
inline void addItem(const Outline& outline, uint32_t index, Selection& out) {
  const Outline::Node& node = outline.nodes()[index];
  const bool standsAlone =
      node.kind == Outline::Kind::kElement && node.regular && node.scope == Outline::kNoScope;
  standsAlone ? out.addSlice(outline.spelling(node)) : addAnyItem(outline, index, out);
}

}  // namespace millrace::xml
