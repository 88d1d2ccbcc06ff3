#pragma once

#include <cstdint>

#include "topology/base/bytes.h"

namespace millrace {

// Reads lines from a file, a pipe or a terminal without waiting for more. Each line is a slice of
// the buffer that it was read into.
class LineReader {
 public:
  enum class Step { kLine, kWait, kEnd, kTooLong, kError };

  LineReader(int descriptor, size_t longestLine)
      : descriptor_(descriptor), longestLine_(longestLine) {}

  // On kLine, `line` is the next one without its LF or CRLF. On kError, see `errno`.
  Step next(Bytes& line);
  // The number of the last line given, from 1.
  uint64_t lineNumber() const { return lineNumber_; }
  // True after a last line that had no line ending.
  bool isAtEnd() const { return ended_; }

 private:
  Step give(size_t size, size_t ending, Bytes& line);
  void makeRoom();

  int descriptor_;
  size_t longestLine_;
  uint64_t lineNumber_ = 0;
  bool ended_ = false;
  Bytes buffer_;
  char* data_ = nullptr;
  // Within the buffer: the next line's start, how far it has been searched, and the end of data.
  size_t start_ = 0;
  size_t searched_ = 0;
  size_t end_ = 0;
};

}  // namespace millrace
