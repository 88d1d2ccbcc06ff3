#include "spouts/file/line_reader.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace millrace {

// Standard input is shared with other programs, so it can't be made non-blocking.
bool hasInput(int descriptor) {
  pollfd wanted{.fd = descriptor, .events = POLLIN};
  if (::poll(&wanted, 1, 0) > 0) return true;
  errno = EAGAIN;
  return false;
}

LineReader::LineReader(int descriptor, size_t longestLine)
    : LineReader(
          [descriptor](char* to, size_t size) {
            return hasInput(descriptor) ? ::read(descriptor, to, size) : -1;
          },
          longestLine, 0) {}

LineReader::Step LineReader::next(Bytes& line) {
  for (;;) {
    const size_t newline = std::string_view(data_, end_).find('\n', searched_);
    if (newline != std::string_view::npos) return give(newline - start_, 1, line);
    searched_ = end_;
    if (end_ - start_ > longestLine_ + 1) return Step::kTooLong;
    if (ended_) return start_ < end_ ? give(end_ - start_, 0, line) : Step::kEnd;

    if (end_ == buffer_.size()) makeRoom();
    const ssize_t count = source_(data_ + end_, buffer_.size() - end_);
    if (count < 0) return errno == EAGAIN || errno == EINTR ? Step::kWait : Step::kError;
    end_ += count;
    ended_ = count == 0;
  }
}

LineReader::Step LineReader::give(size_t size, size_t ending, Bytes& line) {
  std::string_view text(data_ + start_, size);
  if (text.ends_with('\r')) text.remove_suffix(1);
  if (text.size() > longestLine_) return Step::kTooLong;
  line = buffer_.slice(text);
  searched_ = start_ += size + ending;
  place_ += size + ending;
  ++lineNumber_;
  return Step::kLine;
}

// Lines that were given may still be in use, so the unfinished one moves to a new buffer.
void LineReader::makeRoom() {
  constexpr size_t kUsualSize = 60 << 10;
  const std::string_view unfinished(data_ + start_, end_ - start_);
  Bytes larger = Bytes::allocate(std::max(kUsualSize, unfinished.size() * 2), data_);
  std::ranges::copy(unfinished, data_);
  buffer_ = std::move(larger);
  start_ = 0;
  searched_ = end_ = unfinished.size();
}

}  // namespace millrace
