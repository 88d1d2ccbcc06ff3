#pragma once

#include <string>

#include "topology/message/amqp_reader.h"

namespace millrace::amqp {

// Appends AMQP 1.0 values to a string.
class Writer {
 public:
  explicit Writer(std::string& out) : out_(out) {}

  void raw(std::string_view encoded) { out_.append(encoded); }
  void code(uint8_t value) { out_.push_back(static_cast<char>(value)); }
  // The code, then as many of the low bytes of `bits` as it calls for.
  void fixed(Code type, uint64_t bits);
  // A binary, string or symbol, in the narrow form if it fits.
  void variable(Code narrow, std::string_view content) {
    variableHead(narrow, content.size());
    raw(content);
  }
  void variableHead(Code narrow, size_t size);
  // What comes before a described value.
  void descriptor(uint8_t number) {
    code(kDescribed);
    code(kSmallUlong);
    code(number);
  }

  // Starts a list or a map, and returns what `close` needs to finish it.
  size_t open(Code narrow);
  void close(size_t opened, uint32_t count);

  size_t size() const { return out_.size(); }
  void truncate(size_t size) { out_.resize(size); }

 private:
  std::string& out_;
};

}  // namespace millrace::amqp
