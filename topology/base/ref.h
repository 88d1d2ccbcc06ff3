#pragma once

#include <cstdint>
#include <utility>

namespace millrace {

// Base of what Ref counts. The count is not atomic: whatever a Ref points at, and so every Bytes,
// Value and Message, stays on the thread that made it. That makes sharing cost one addition.
class Shared {
 public:
  Shared() = default;
  Shared(const Shared& /*other*/) {}
  Shared& operator=(const Shared&) = delete;
  virtual ~Shared() = default;

  bool isShared() const { return references_ > 1; }

 private:
  template <class T>
  friend class Ref;
  mutable uint32_t references_ = 0;
};

template <class T>
class Ref {
 public:
  Ref() = default;
  explicit Ref(T* object) : object_(object) {
    if (object_) ++object_->references_;
  }
  Ref(const Ref& other) : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  template <class Derived>
  Ref(Ref<Derived> other) : object_(std::exchange(other.object_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_ && --object_->references_ == 0) destroy(object_);
  }

  T* get() const { return object_; }
  T& operator*() const { return *object_; }
  T* operator->() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }
  bool operator==(const Ref& other) const = default;

 private:
  template <class Other>
  friend class Ref;
  // Out of line: it keeps each release small, and GCC from misjudging a count as a use after free.
  [[gnu::noinline]] static void destroy(const Shared* object) { delete object; }

  T* object_ = nullptr;
};

template <class T, class... Arguments>
Ref<T> makeRef(Arguments&&... arguments) {
  return Ref<T>(new T(std::forward<Arguments>(arguments)...));
}

}  // namespace millrace
