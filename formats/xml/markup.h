#pragma once

#include <span>
#include <string>
#include <string_view>

// The one form in which a selected element is written, whichever reader found it: attributes in
// order of name and in double quotes, `<e/>` when it is empty, and CDATA as escaped text.
namespace millrace::xml {

enum class Within { kText, kAttribute };

void appendEscaped(std::string& out, std::string_view plain, Within within);

// A namespace declaration. The default namespace has no prefix.
struct Binding {
  std::string_view prefix;
  std::string_view uri;
};

// Appends, as attributes, the declarations that an element's `markup` needs in order to stand
// alone: the default namespace, and each prefix that it mentions, in a value too (`type="p:T"`).
// `scope` lists all in force, innermost first; the first `own` are already on the element.
void appendInherited(std::string& out, std::string_view markup, std::span<const Binding> scope,
                     size_t own);

}  // namespace millrace::xml
