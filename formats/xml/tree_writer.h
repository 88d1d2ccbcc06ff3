#pragma once

#include <libxml/tree.h>

#include <string>

namespace millrace::xml {

// Appends a node as an item: an element in the form of markup.h, with the namespaces that it needs;
// text or an attribute as its value; a comment with its markers; the root as nothing.
void appendItem(std::string& out, const xmlNode& node);

}  // namespace millrace::xml
