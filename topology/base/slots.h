#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace millrace {

// Values under small numbers, which are used again once released. Adding may move the values.
template <class T>
class Slots {
 public:
  uint32_t add(T value) {
    if (free_.empty()) {
      values_.push_back(std::move(value));
      return static_cast<uint32_t>(values_.size() - 1);
    }
    const uint32_t index = free_.back();
    free_.pop_back();
    values_[index] = std::move(value);
    return index;
  }

  // Leaves a default value in the slot.
  void release(uint32_t index) {
    values_[index] = T{};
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
