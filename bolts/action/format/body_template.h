#pragma once

#include "formats/template.h"
#include "topology/config/value_types.h"

// A template for a body, in which values are escaped for the body's format and `##body##` is not.
namespace millrace {

// The values that the key `Escape` takes.
Choices<Escape> choices(Escape /*tag*/);

// kXml or kJson if the text begins as they do, else kNone.
Escape formatOf(std::string_view text);

// Escapes for the format that the template begins as, unless `escape` is given.
std::string fillBody(const Template& body, const Message& message, std::optional<Escape> escape);

}  // namespace millrace
