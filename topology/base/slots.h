#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace millrace {

// Values under small numbers, which are used again once released. Adding may move the values.
template <class T>
class Slots {
 public:
  // The number of a default value.
  uint32_t claim() {
    if (free_.empty()) {
      values_.emplace_back();
      return static_cast<uint32_t>(values_.size() - 1);
    }
    const uint32_t index = free_.back();
    free_.pop_back();
    return index;
  }

  uint32_t add(T value) {
    const uint32_t index = claim();
    values_[index] = std::move(value);
    return index;
  }

  // Leaves a default value in the slot.
  void release(uint32_t index) {
    std::destroy_at(&values_[index]);
    std::construct_at(&values_[index]);
    free_.push_back(index);
  }

  T& operator[](uint32_t index) { return values_[index]; }
  size_t size() const { return values_.size() - free_.size(); }
  // Released slots included.
  const std::vector<T>& all() const { return values_; }

 private:
  std::vector<T> values_;
  std::vector<uint32_t> free_;
};

}  // namespace millrace
