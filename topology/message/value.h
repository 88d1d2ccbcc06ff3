#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "topology/base/bytes.h"
#include "topology/base/same_name.h"

namespace millrace {

// A typed property or map entry.
class Value {
 public:
  // kOther is any AMQP type that JMS lacks (uint, timestamp, list...), kept in its encoded form.
  enum class Kind : uint8_t {
    kNull,
    kBoolean,
    kByte,
    kShort,
    kInt,
    kLong,
    kFloat,
    kDouble,
    kChar,
    kString,
    kBinary,
    kOther
  };

  Value() = default;
  static Value boolean(bool value) { return integer(value ? 1 : 0, Kind::kBoolean); }
  static Value integer(int64_t value, Kind kind = Kind::kLong) { return {kind, {.whole = value}}; }
  static Value real(double value, Kind kind = Kind::kDouble) { return {kind, {.real = value}}; }
  static Value string(Bytes text) { return {Kind::kString, {}, std::move(text)}; }
  static Value string(std::string_view text) { return string(Bytes::copy(text)); }
  static Value binary(Bytes data) { return {Kind::kBinary, {}, std::move(data)}; }
  static Value other(Bytes encoded) { return {Kind::kOther, {}, std::move(encoded)}; }

  Kind kind() const { return kind_; }
  // Each is for its own kinds alone. A boolean is 0 or 1, and a char its code point.
  int64_t asInteger() const { return number_.whole; }
  double asReal() const { return number_.real; }
  const Bytes& asBytes() const { return bytes_; }

  // The value as Java prints it (`true`, `7`, `2.0`, `1.0E7`). May point into `scratch`.
  std::string_view text(std::string& scratch) const {
    return kind_ == Kind::kString ? bytes_.view() : format(scratch);
  }

  bool operator==(const Value& other) const;

 private:
  union Number {
    int64_t whole;
    double real;
  };
  Value(Kind kind, Number number, Bytes bytes = {})
      : bytes_(std::move(bytes)), number_(number), kind_(kind) {}
  std::string_view format(std::string& scratch) const;

  Bytes bytes_;
  Number number_{};
  Kind kind_ = Kind::kNull;
};

struct Entry {
  Bytes name;
  Value value;
  bool operator==(const Entry& other) const = default;
};

// Properties, or the body of a map message, in order.
using Entries = std::vector<Entry>;

inline const Value* findEntry(const Entries& entries, std::string_view name) {
  for (const Entry& entry : entries) {
    if (sameName(entry.name, name)) return &entry.value;
  }
  return nullptr;
}

void setEntry(Entries& entries, const Bytes& name, Value value);

}  // namespace millrace
