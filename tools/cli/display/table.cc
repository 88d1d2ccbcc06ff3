#include "tools/cli/display/table.h"

#include <fmt/format.h>

#include <algorithm>

#include "topology/base/text.h"

namespace millrace {
namespace {

size_t widthOf(const std::string& cell) {
  return std::ranges::count_if(cell, [](char byte) { return (byte & 0xC0) != 0x80; });
}

bool isFigure(const std::string& cell) {
  return cell.empty() || cell == "-" || (cell[0] >= '0' && cell[0] <= '9');
}

}  // namespace

void Table::add(std::vector<std::string> row) {
  for (std::string& cell : row) cell = printable(cell);
  rows_.push_back(std::move(row));
}

std::string Table::text() const {
  if (rows_.size() == 1) return {};
  std::vector<std::string> lines(rows_.size());
  for (size_t column = 0; column < rows_.front().size(); ++column) {
    size_t width = 0;
    bool figures = true;
    for (const auto& row : rows_) {
      width = std::max(width, widthOf(row[column]));
      figures = figures && (&row == rows_.data() || isFigure(row[column]));
    }
    for (size_t row = 0; row < rows_.size(); ++row) {
      const std::string& cell = rows_[row][column];
      const std::string padding(width - widthOf(cell), ' ');
      lines[row] += (figures ? padding + cell : cell + padding) + "  ";
    }
  }
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  return fmt::format("{}\n\n", fmt::join(lines, "\n"));
}

}  // namespace millrace
