#pragma once

#include <unicode/utf8.h>

#include <algorithm>
#include <string_view>

// The characters of UTF-8 text.
namespace millrace {

// These two need a text that is not empty.
inline size_t sizeOfFirstCharacter(std::string_view text) {
  size_t size = 0;
  U8_FWD_1(text.data(), size, text.size());
  return size;
}

inline size_t sizeOfLastCharacter(std::string_view text) {
  const int32_t window = std::min<size_t>(text.size(), U8_MAX_LENGTH);
  int32_t start = window;
  U8_BACK_1(reinterpret_cast<const uint8_t*>(text.data() + text.size() - window), 0, start);
  return window - start;
}

inline size_t characterCount(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return !U8_IS_TRAIL(c); });
}

}  // namespace millrace
