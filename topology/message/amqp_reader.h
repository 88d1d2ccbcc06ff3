#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// AMQP 1.0's type system, read in place. Proton's decoder copies, and takes junk for a value.
namespace millrace::amqp {

enum Code : uint8_t {
  kDescribed = 0x00,
  kNull = 0x40,
  kTrue = 0x41,
  kFalse = 0x42,
  kUint0 = 0x43,
  kUlong0 = 0x44,
  kList0 = 0x45,
  kUbyte = 0x50,
  kByte = 0x51,
  kSmallUint = 0x52,
  kSmallUlong = 0x53,
  kSmallInt = 0x54,
  kSmallLong = 0x55,
  kBoolean = 0x56,
  kUshort = 0x60,
  kShort = 0x61,
  kUint = 0x70,
  kInt = 0x71,
  kFloat = 0x72,
  kChar = 0x73,
  kUlong = 0x80,
  kLong = 0x81,
  kDouble = 0x82,
  kTimestamp = 0x83,
  kUuid = 0x98,
  kBinary8 = 0xa0,
  kString8 = 0xa1,
  kSymbol8 = 0xa3,
  kList8 = 0xc0,
  kMap8 = 0xc1,
};

// Added to a code that ends in 8, it gives the form whose size takes four bytes.
inline constexpr uint8_t kWide = 0x10;

enum SectionCode : uint8_t {
  kHeaderSection = 0x70,
  kDeliveryAnnotations,
  kMessageAnnotations,
  kPropertiesSection,
  kApplicationProperties,
  kDataSection,
  kSequenceSection,
  kValueSection,
  kFooterSection,
};

// One encoded value.
struct Item {
  uint8_t code = kNull;
  // How many values a list or a map holds; a map's entry is two.
  uint32_t count = 0;
  // What follows the code, size and count. For a described value, the descriptor and the value.
  std::string_view content;
  std::string_view encoded;

  bool isNull() const { return code == kNull; }
  bool isBinary() const { return hasEitherWidth(kBinary8); }
  bool isString() const { return hasEitherWidth(kString8); }
  bool isText() const { return isString() || hasEitherWidth(kSymbol8); }
  bool isList() const { return code == kList0 || hasEitherWidth(kList8); }
  bool isMap() const { return hasEitherWidth(kMap8); }
  bool isUlong() const { return code == kUlong || code == kSmallUlong || code == kUlong0; }

  // The content of a fixed-width value, as an unsigned number.
  uint64_t bits() const;
  // Any integer, boolean, char or timestamp.
  std::optional<int64_t> integer() const;
  int64_t integerOr(int64_t absent) const { return isNull() ? absent : integer().value_or(absent); }

 private:
  bool hasEitherWidth(Code narrow) const { return (code & ~kWide) == narrow; }
};

// Steps through values that lie end to end. It never reads outside `bytes`.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  // False at the end, and from the first malformed value on.
  bool next(Item& item) {
    if (rest_.empty()) return false;
    return rest_.front() == kDescribed ? nextDescribed(item) : nextPlain(item);
  }
  // Null at the end, as the trailing fields of a list are.
  Item nextOrNull() {
    Item item;
    if (!next(item)) item = {};
    return item;
  }

  bool failed() const { return failed_; }
  std::string_view rest() const { return rest_; }

 private:
  bool nextPlain(Item& item);
  bool nextDescribed(Item& item);
  bool fail();

  std::string_view rest_;
  bool failed_ = false;
};

inline constexpr int kDeepestNesting = 100;

// Whether each list and map within holds just what it says, and each string is UTF-8.
bool isWellFormed(const Item& item, int depthLeft = kDeepestNesting);

}  // namespace millrace::amqp
