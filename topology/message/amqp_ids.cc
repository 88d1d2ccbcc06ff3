#include "topology/message/amqp_ids.h"

#include "topology/base/text.h"
#include "topology/message/amqp_values.h"

namespace millrace::amqp {
namespace {

constexpr std::string_view kTyped = "ID:AMQP_";
constexpr std::string_view kUuidId = "ID:AMQP_UUID:";
constexpr std::string_view kUlongId = "ID:AMQP_ULONG:";
constexpr std::string_view kBinaryId = "ID:AMQP_BINARY:";
constexpr std::string_view kEscapedId = "ID:AMQP_STRING:";
constexpr std::string_view kUnprefixedId = "ID:AMQP_NO_PREFIX:";

bool strip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<std::string> fromHex(std::string digits) {
  std::erase(digits, '-');
  if (digits.size() % 2 != 0) return std::nullopt;
  std::string bytes;
  for (const char* at = digits.data(); at != digits.data() + digits.size(); at += 2) {
    uint8_t byte = 0;
    if (std::from_chars(at, at + 2, byte, 16).ptr != at + 2) return std::nullopt;
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

// False, with nothing written, if what follows the prefix is not of its type.
bool writeTypedId(Writer& writer, std::string_view id) {
  if (strip(id, kEscapedId) || strip(id, kUnprefixedId)) {
    writer.variable(kString8, id);
    return true;
  }
  if (strip(id, kUlongId)) {
    const auto number = parseNumber<uint64_t>(id);
    if (number) writer.fixed(kUlong, *number);
    return number.has_value();
  }
  if (strip(id, kBinaryId)) {
    const auto bytes = fromHex(std::string(id));
    if (bytes) writer.variable(kBinary8, *bytes);
    return bytes.has_value();
  }
  const auto uuid = strip(id, kUuidId) ? fromHex(std::string(id)) : std::nullopt;
  if (!uuid || uuid->size() != 16) return false;
  writer.code(kUuid);
  writer.raw(*uuid);
  return true;
}

}  // namespace

Bytes readId(const Item& item, const Bytes& owner) {
  if (item.isText() && !item.content.starts_with(kTyped)) return owner.slice(item.content);
  std::string id;
  if (item.isText()) {
    id.append(kEscapedId).append(item.content);
  } else if (item.isUlong()) {
    id.append(kUlongId).append(std::to_string(item.bits()));
  } else if (item.code == kUuid) {
    appendUuid(id.append(kUuidId), item.content);
  } else if (item.isBinary()) {
    appendHex(id.append(kBinaryId), item.content, true);
  } else {
    return {};
  }
  return Bytes::copy(id);
}

void writeId(Writer& writer, std::string_view id) {
  if (!id.starts_with(kTyped) || !writeTypedId(writer, id)) writer.variable(kString8, id);
}

}  // namespace millrace::amqp
