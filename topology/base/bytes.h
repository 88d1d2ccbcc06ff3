#pragma once

#include <string>
#include <string_view>

#include "topology/base/ref.h"

namespace millrace {

// An immutable slice of a shared buffer. Copying or slicing it copies no bytes.
class Bytes {
 public:
  Bytes() = default;
  // `view` must stay valid for as long as `owner` lives.
  Bytes(Ref<const Shared> owner, std::string_view view) : owner_(std::move(owner)), view_(view) {}

  static Bytes copy(std::string_view text);
  static Bytes adopt(std::string&& text);
  // For text that lives as long as the program.
  static Bytes literal(std::string_view text) { return {{}, text}; }
  // A new buffer, which the caller fills through `data` before sharing it.
  static Bytes allocate(size_t size, char*& data);

  // `part` must lie within the buffer that this is a slice of.
  Bytes slice(std::string_view part) const { return {owner_, part}; }

  // The same as assigning `whole.slice(part)`, but cheaper if this is a slice of that buffer too.
  void becomeSlice(const Bytes& whole, std::string_view part) {
    if (owner_ != whole.owner_) owner_ = whole.owner_;
    view_ = part;
  }

  std::string_view view() const { return view_; }
  operator std::string_view() const { return view_; }
  std::string str() const { return std::string(view_); }
  const char* data() const { return view_.data(); }
  size_t size() const { return view_.size(); }
  bool empty() const { return view_.empty(); }
  // A default Bytes is unset, which differs from an empty text.
  bool isSet() const { return view_.data() != nullptr; }

  bool operator==(const Bytes& other) const { return view_ == other.view_; }
  bool operator==(std::string_view other) const { return view_ == other; }

 private:
  Ref<const Shared> owner_;
  std::string_view view_;
};

}  // namespace millrace
