#include "topology/message/amqp_values.h"

#include <algorithm>
#include <bit>

namespace millrace::amqp {

using Kind = Value::Kind;

Value readValue(const Item& item, const Bytes& owner) {
  if (item.isString()) return Value::string(owner.slice(item.content));
  if (item.isBinary()) return Value::binary(owner.slice(item.content));
  switch (item.code) {
    case kNull: return {};
    case kTrue:
    case kFalse:
    case kBoolean: return Value::integer(*item.integer(), Kind::kBoolean);
    case kByte: return Value::integer(*item.integer(), Kind::kByte);
    case kShort: return Value::integer(*item.integer(), Kind::kShort);
    case kSmallInt:
    case kInt: return Value::integer(*item.integer(), Kind::kInt);
    case kSmallLong:
    case kLong: return Value::integer(*item.integer(), Kind::kLong);
    case kChar: return Value::integer(*item.integer(), Kind::kChar);
    case kFloat:
      return Value::real(std::bit_cast<float>(static_cast<uint32_t>(item.bits())), Kind::kFloat);
    case kDouble: return Value::real(std::bit_cast<double>(item.bits()));
    default: return Value::other(owner.slice(item.encoded));
  }
}

void writeValue(Writer& writer, const Value& value) {
  switch (value.kind()) {
    case Kind::kNull: return writer.code(kNull);
    case Kind::kBoolean: return writer.code(value.asInteger() != 0 ? kTrue : kFalse);
    case Kind::kByte: return writer.fixed(kByte, value.asInteger());
    case Kind::kShort: return writer.fixed(kShort, value.asInteger());
    case Kind::kInt: return writer.fixed(kInt, value.asInteger());
    case Kind::kLong: return writer.fixed(kLong, value.asInteger());
    case Kind::kChar: return writer.fixed(kChar, value.asInteger());
    case Kind::kFloat:
      return writer.fixed(kFloat, std::bit_cast<uint32_t>(static_cast<float>(value.asReal())));
    case Kind::kDouble: return writer.fixed(kDouble, std::bit_cast<uint64_t>(value.asReal()));
    case Kind::kString: return writer.variable(kString8, value.asBytes());
    case Kind::kBinary: return writer.variable(kBinary8, value.asBytes());
    case Kind::kOther: return writer.raw(value.asBytes());
  }
}

bool isMapOfNames(const Item& item) {
  if (!item.isMap()) return false;
  Reader reader(item.content);
  for (Item key, value; reader.next(key) && reader.next(value);) {
    if (!key.isText()) return false;
  }
  return !reader.failed();
}

Entries readEntries(const Item& map, const Bytes& owner) {
  Entries entries;
  entries.reserve(std::min<size_t>(map.count, map.content.size()) / 2);
  Reader reader(map.content);
  for (Item key, value; reader.next(key) && reader.next(value);) {
    entries.push_back({owner.slice(key.content), readValue(value, owner)});
  }
  return entries;
}

void writeEntries(Writer& writer, const Entries& entries) {
  const size_t map = writer.open(kMap8);
  for (const Entry& entry : entries) {
    writer.variable(kString8, entry.name);
    writeValue(writer, entry.value);
  }
  writer.close(map, entries.size() * 2);
}

void appendHex(std::string& out, std::string_view bytes, bool upperCase) {
  const std::string_view digits = upperCase ? "0123456789ABCDEF" : "0123456789abcdef";
  for (const char byte : bytes) {
    out += digits[static_cast<uint8_t>(byte) >> 4];
    out += digits[byte & 0xf];
  }
}

void appendUuid(std::string& out, std::string_view bytes) {
  for (const size_t group : {4, 2, 2, 2, 6}) {
    appendHex(out, bytes.substr(0, group), false);
    bytes.remove_prefix(group);
    if (!bytes.empty()) out += '-';
  }
}

}  // namespace millrace::amqp
