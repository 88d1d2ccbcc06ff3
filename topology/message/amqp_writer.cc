#include "topology/message/amqp_writer.h"

#include <array>

namespace millrace::amqp {
namespace {

constexpr size_t kCompoundHead = 9;

void storeBigEndian(char* to, uint64_t number, size_t width) {
  for (; width > 0; number >>= 8) to[--width] = static_cast<char>(number);
}

}  // namespace

void Writer::fixed(Code type, uint64_t bits) {
  const size_t width = (size_t{1} << ((type >> 4) - 0x4)) >> 1;
  std::array<char, 9> bytes{static_cast<char>(type)};
  storeBigEndian(&bytes[1], bits, width);
  out_.append(bytes.data(), 1 + width);
}

void Writer::variableHead(Code narrow, size_t size) {
  if (size <= UINT8_MAX) {
    code(narrow);
    code(size);
    return;
  }
  std::array<char, 5> bytes{static_cast<char>(narrow | kWide)};
  storeBigEndian(&bytes[1], size, 4);
  out_.append(bytes.data(), bytes.size());
}

size_t Writer::open(Code narrow) {
  const std::array<char, kCompoundHead> head{static_cast<char>(narrow | kWide)};
  out_.append(head.data(), head.size());
  return out_.size() - kCompoundHead;
}

void Writer::close(size_t opened, uint32_t count) {
  storeBigEndian(&out_[opened + 1], out_.size() - opened - 5, 4);
  storeBigEndian(&out_[opened + 5], count, 4);
}

}  // namespace millrace::amqp
