#pragma once

#include <string>
#include <string_view>

// Each appends `text` so that it stays text in the place that it is written to.
namespace millrace {

// For element content or a quoted attribute. What XML can't hold at all becomes U+FFFD.
void appendXmlEscaped(std::string& out, std::string_view text);
// For the inside of a JSON string. Bytes that are not UTF-8 become U+FFFD.
void appendJsonEscaped(std::string& out, std::string_view text);
// For any part of a URL: all but letters, digits and `-._~` is percent-encoded.
void appendUrlEscaped(std::string& out, std::string_view text);

}  // namespace millrace
