#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>

#include "topology/base/bytes.h"

namespace millrace {

// Whether a read would return at once. If not, it sets `errno` to EAGAIN.
bool hasInput(int descriptor);

// Reads lines from a file, a pipe or a terminal without waiting for more. Each line is a slice of
// the buffer that it was read into.
class LineReader {
 public:
  enum class Step { kLine, kWait, kEnd, kTooLong, kError };

  // As read(2) on an input that never blocks.
  using Source = std::function<ssize_t(char* to, size_t size)>;

  LineReader(int descriptor, size_t longestLine);
  LineReader(Source source, size_t longestLine, uint64_t linesBefore)
      : source_(std::move(source)), longestLine_(longestLine), lineNumber_(linesBefore) {}

  // On kLine, `line` is the next one without its LF or CRLF. On kError, see `errno`.
  Step next(Bytes& line);
  // The number of the last line given, from 1.
  uint64_t lineNumber() const { return lineNumber_; }
  // How many bytes the lines that were given took up.
  uint64_t place() const { return place_; }
  // True after a last line that had no line ending.
  bool isAtEnd() const { return ended_; }

 private:
  Step give(size_t size, size_t ending, Bytes& line);
  void makeRoom();

  Source source_;
  size_t longestLine_;
  uint64_t lineNumber_;
  uint64_t place_ = 0;
  bool ended_ = false;
  Bytes buffer_;
  char* data_ = nullptr;
  // Within the buffer: the next line's start, how far it has been searched, and the end of data.
  size_t start_ = 0;
  size_t searched_ = 0;
  size_t end_ = 0;
};

}  // namespace millrace
