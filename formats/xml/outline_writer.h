#pragma once

#include "formats/selection.h"
#include "formats/xml/outline.h"

namespace millrace::xml {

// XPath's string value of a node. It may point into the text or `scratch`.
std::string_view stringValue(const Outline& outline, uint32_t index, std::string& scratch);

// Adds the same item that `appendItem` makes of libxml2's node, as a slice wherever it can.
void addItem(const Outline& outline, uint32_t index, Selection& out);

}  // namespace millrace::xml
