#pragma once

#include <string>
#include <utility>
#include <vector>

#include "formats/xml/parser.h"

namespace millrace::xml {

// A small document as plain data, for reading settings and headers. Names have no prefix.
struct Element {
  std::string name;
  std::vector<std::pair<std::string, std::string>> attributes;
  // Its own text, without its children's.
  std::string text;
  std::vector<Element> children;
  int line = 0;
};

Result<Element> parseElement(std::string_view text, Encoding encoding);

}  // namespace millrace::xml
