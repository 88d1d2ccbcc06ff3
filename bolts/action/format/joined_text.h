#pragma once

#include <string>
#include <vector>

#include "topology/base/bytes.h"

namespace millrace {

// Text that is put together from parts, each of which is copied just once. Keep one and reuse it.
class JoinedText {
 public:
  void clear();

  // `part` must last until `join`.
  void refer(std::string_view part) {
    parts_.emplace_back(part.data(), part.size());
    size_ += part.size();
  }
  // The same for a part that is known to be UTF-8.
  void referToText(std::string_view part) {
    refer(part);
    parts_.back().isText = true;
  }
  // `append(out)` adds a part to the end of a string.
  template <class Append>
  void write(Append append) {
    const size_t before = written_.size();
    append(written_);
    parts_.emplace_back(nullptr, written_.size() - before);
    size_ += written_.size() - before;
  }

  // `isText` says whether the whole is UTF-8.
  Bytes join(bool& isText) const;

 private:
  struct Part {
    Part(const char* start, size_t length) : data(start), size(length) {}

    // Null for the next stretch of `written_`.
    const char* data;
    size_t size;
    bool isText = false;
  };

  std::vector<Part> parts_;
  std::string written_;
  size_t size_ = 0;
};

}  // namespace millrace
