#pragma once

#include <array>
#include <string>
#include <vector>

#include "formats/text_table.h"

namespace millrace {

// Finds which of many texts occur in another, several times faster than RE2::Set. It looks at only
// one four-byte sample in each stretch, the stretches being too short for a text to hide between.
class LiteralSet {
 public:
  static constexpr size_t kShortest = sizeof(uint32_t);

  struct Literal {
    std::string text;
    int id;
  };
  // Each is filed by its first `headSize` bytes, at least kShortest, which few should share.
  LiteralSet(std::vector<Literal> literals, size_t headSize);

  // Appends the id of each that occurs, once.
  void findIn(std::string_view text, std::vector<int>& found);

 private:
  static constexpr size_t kLongestStride = 16;
  static constexpr int kSlotBits = 13;
  static size_t slotOf(const char* sample);

  std::vector<Literal> literals_;
  size_t headSize_;
  size_t stride_;
  TextTable<std::vector<uint32_t>> byHead_;
  // For a sample, a bit for each offset at which some head has it.
  std::array<uint16_t, 1 << kSlotBits> offsets_{};
  // The search in which each literal was last found.
  std::vector<uint64_t> foundIn_;
  uint64_t searches_ = 0;
};

}  // namespace millrace
