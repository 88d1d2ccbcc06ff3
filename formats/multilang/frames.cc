#include "formats/multilang/frames.h"

#include <algorithm>
#include <utility>

#include "topology/base/escape.h"

namespace millrace::multilang {

void FrameReader::add(std::string_view data) {
  buffer_.erase(0, start_);
  searched_ -= std::exchange(start_, 0);
  buffer_ += data;
}

std::optional<std::string_view> FrameReader::next() {
  const size_t end = buffer_.find(kFrameEnd, searched_);
  if (end == std::string::npos) {
    searched_ = buffer_.size() - std::min(unfinished().size(), kFrameEnd.size());
    return std::nullopt;
  }
  const std::string_view frame = unfinished().substr(0, end - start_);
  searched_ = start_ = end + kFrameEnd.size();
  return frame;
}

void appendString(std::string& out, std::string_view text) {
  appendJsonEscaped(out += '"', text);
  out += '"';
}

}  // namespace millrace::multilang
