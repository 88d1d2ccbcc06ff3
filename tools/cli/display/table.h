#pragma once

#include <string>
#include <vector>

namespace millrace {

// Rows of text in aligned columns. A column of numbers is aligned on the right.
class Table {
 public:
  explicit Table(std::vector<std::string> headings) { add(std::move(headings)); }

  // Control characters are escaped, so a cell can hold message text.
  void add(std::vector<std::string> row);
  // Nothing if it has only headings; otherwise it ends with an empty line.
  std::string text() const;

 private:
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace millrace
