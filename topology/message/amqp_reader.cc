#include "topology/message/amqp_reader.h"

#include <endian.h>

#include <cstring>

#include "topology/base/text.h"

namespace millrace::amqp {
namespace {

uint64_t bigEndian(std::string_view bytes) {
  uint64_t number = 0;
  for (const char byte : bytes) number = number << 8 | static_cast<uint8_t>(byte);
  return number;
}

// A size or a count.
uint32_t lengthAt(const char* at, size_t width) {
  if (width == 1) return static_cast<uint8_t>(*at);
  uint32_t length = 0;
  std::memcpy(&length, at, sizeof length);
  return be32toh(length);
}

}  // namespace

uint64_t Item::bits() const {
  return bigEndian(content);
}

std::optional<int64_t> Item::integer() const {
  switch (code) {
    case kTrue: return 1;
    case kBoolean: return bits() != 0;
    case kByte:
    case kSmallInt:
    case kSmallLong: return static_cast<int8_t>(bits());
    case kShort: return static_cast<int16_t>(bits());
    case kInt: return static_cast<int32_t>(bits());
    case kFalse:
    case kUint0:
    case kUlong0:
    case kUbyte:
    case kSmallUint:
    case kSmallUlong:
    case kUshort:
    case kUint:
    case kChar:
    case kUlong:
    case kLong:
    case kTimestamp: return static_cast<int64_t>(bits());
    default: return std::nullopt;
  }
}

bool Reader::fail() {
  failed_ = true;
  rest_ = {};
  return false;
}

// A code's high four bits give the width of its content or, from 0xa on, of its size.
bool Reader::nextPlain(Item& item) {
  if (rest_.empty()) return fail();
  item.code = rest_.front();
  item.count = 0;
  const unsigned family = item.code >> 4;
  if (family < 0x4) return fail();
  size_t start = 1;
  size_t size = (size_t{1} << (family - 0x4)) >> 1;
  if (family >= 0xa) {
    const size_t width = (item.code & kWide) != 0 ? 4 : 1;
    if (rest_.size() <= width) return fail();
    size = lengthAt(rest_.data() + 1, width);
    start += width;
    if (family >= 0xc) {
      if (size < width || rest_.size() < start + width) return fail();
      item.count = lengthAt(rest_.data() + start, width);
      start += width;
      size -= width;
    }
  }
  if (rest_.size() - start < size) return fail();
  item.content = {rest_.data() + start, size};
  item.encoded = {rest_.data(), start + size};
  rest_.remove_prefix(start + size);
  return true;
}

bool Reader::nextDescribed(Item& item) {
  const std::string_view from = rest_;
  while (!rest_.empty() && rest_.front() == kDescribed) {
    rest_.remove_prefix(1);
    if (!nextPlain(item)) return false;
  }
  if (!nextPlain(item)) return false;
  const std::string_view whole = from.substr(0, from.size() - rest_.size());
  item = {kDescribed, 2, whole.substr(1), whole};
  return true;
}

bool isWellFormed(const Item& item, int depthLeft) {
  if (item.isText()) return isUtf8(item.content);
  if (item.code != kDescribed && !item.isList() && !item.isMap()) return true;
  if (depthLeft == 0 || (item.isMap() && item.count % 2 != 0)) return false;
  Reader reader(item.content);
  Item inner;
  for (uint32_t index = 0; index < item.count; ++index) {
    if (!reader.next(inner) || !isWellFormed(inner, depthLeft - 1)) return false;
  }
  return reader.rest().empty();
}

}  // namespace millrace::amqp
