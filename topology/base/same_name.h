#pragma once

#include <cstring>
#include <string_view>

namespace millrace {

// The same as `==`. Most names are so short that calling memcmp costs more than comparing them.
[[gnu::always_inline]] inline bool sameName(std::string_view left, std::string_view right) {
  const size_t size = left.size();
  if (size != right.size()) return false;
  const auto same = [&](size_t at, size_t bytes) {
    return std::memcmp(left.data() + at, right.data() + at, bytes) == 0;
  };
  if (size > 8) return size > 16 ? left == right : same(0, 8) && same(size - 8, 8);
  if (size >= 4) return same(0, 4) && same(size - 4, 4);
  return size == 0 || (same(0, 1) && same(size / 2, 1) && same(size - 1, 1));
}

}  // namespace millrace
