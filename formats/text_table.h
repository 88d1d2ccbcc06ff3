#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "topology/base/same_name.h"

namespace millrace {

// A map from short texts that is filled at load. A look-up costs a third of std::unordered_map's,
// which divides by a prime and calls out for its hash.
template <class T>
class TextTable {
 public:
  bool empty() const { return entries_.empty(); }

  // Adds a default value if there is none. The reference lasts until the next addition.
  T& operator[](std::string_view key) {
    if (const uint32_t slot = slots_[slotOf(key)]) return entries_[slot - 1].second;
    entries_.emplace_back(key, T{});
    size_t first = entries_.size() - 1;
    if (entries_.size() * 4 > slots_.size()) {
      slots_.assign(slots_.size() * 2, 0);
      first = 0;
    }
    for (size_t i = first; i < entries_.size(); ++i) slots_[slotOf(entries_[i].first)] = i + 1;
    return entries_.back().second;
  }

  const T* find(std::string_view key) const {
    const uint32_t slot = slots_[slotOf(key)];
    return slot != 0 ? &entries_[slot - 1].second : nullptr;
  }

 private:
  template <class Word>
  static uint64_t wordAt(const char* at) {
    Word word = 0;
    std::memcpy(&word, at, sizeof word);
    return word;
  }

  // The last loads overlap others, since the end of a loop over a short key can't be foreseen.
  static uint64_t hash(std::string_view key) {
    constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;
    const char* const text = key.data();
    const size_t size = key.size();
    uint64_t mixed = size * kOdd;
    if (size > 8) {
      for (size_t at = 0; at + 8 < size; at += 8) {
        mixed = std::rotl((mixed ^ wordAt<uint64_t>(text + at)) * kOdd, 32);
      }
      mixed ^= wordAt<uint64_t>(text + size - 8);
    } else if (size >= 4) {
      mixed ^= wordAt<uint32_t>(text) << 32 | wordAt<uint32_t>(text + size - 4);
    } else if (size > 0) {
      mixed ^= wordAt<uint8_t>(text) << 16 | wordAt<uint8_t>(text + size / 2) << 8 |
               wordAt<uint8_t>(text + size - 1);
    }
    return ((mixed ^ mixed >> 32) * kOdd) >> 40;
  }

  size_t slotOf(std::string_view key) const {
    const size_t mask = slots_.size() - 1;
    size_t at = hash(key) & mask;
    while (slots_[at] != 0 && !sameName(entries_[slots_[at] - 1].first, key)) at = (at + 1) & mask;
    return at;
  }

  std::vector<std::pair<std::string, T>> entries_;
  // One more than a position in `entries_`, or 0.
  std::vector<uint32_t> slots_ = std::vector<uint32_t>(8);
};

}  // namespace millrace
