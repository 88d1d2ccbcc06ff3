#include "topology/amqp/dead_letter.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>

namespace millrace::amqp {
namespace {

constexpr std::string_view kUndecodable = "millrace_undecodable";
constexpr std::string_view kQueue = "millrace_queue";
constexpr std::string_view kTopic = "millrace_topic";
constexpr std::string_view kTime = "millrace_time";
constexpr std::string_view kExpiration = "millrace_expiration";

}  // namespace

Message undecodable(const Bytes& wire) {
  Message message(wire, BodyType::kBytes);
  message.setProperty(Bytes::literal(kUndecodable), Value::boolean(true));
  return message;
}

Message decodeOrWrap(const Consumer& consumer, const Bytes& wire) {
  Result<Message> decoded = consumer.decode(wire);
  if (decoded) return *std::move(decoded);
  Message message = undecodable(wire);
  message.editHeaders().failure = Bytes::copy(decoded.error().message);
  return message;
}

Parcel letterParcel(Message letter, const Destination& origin) {
  std::erase_if(letter.editProperties(), [](const Entry& entry) {
    return entry.name == kQueue || entry.name == kTopic || entry.name == kExpiration;
  });
  letter.setProperty(Bytes::literal(origin.isTopic() ? kTopic : kQueue),
                     Value::string(origin.name));
  letter.setProperty(Bytes::literal(kTime), Value::integer(epochMilliseconds()));
  if (const int64_t expiration = letter.headers().expiration; expiration != 0) {
    letter.setProperty(Bytes::literal(kExpiration), Value::integer(expiration));
    letter.editHeaders().expiration = 0;
  }
  return {.message = std::move(letter), .persistent = true};
}

int64_t timeOf(const Message& letter) {
  const Value* time = letter.property(kTime);
  return time && time->kind() == Value::Kind::kLong ? time->asInteger() : 0;
}

std::string handleOf(const Message& letter) {
  uint64_t hash = timeOf(letter);
  for (const Bytes& part : {letter.headers().messageId, letter.body()}) {
    hash = XXH3_64bits_withSeed(part.data(), part.size(), hash);
  }
  return fmt::format("{:012x}", hash >> 16);
}

Parcel copyOf(Message letter) {
  const bool standsIn = letter.headers().failure.isSet();
  return {.message = std::move(letter), .raw = standsIn};
}

std::optional<Destination> originOf(const Message& letter) {
  const Value* queue = letter.property(kQueue);
  if (!queue || queue->kind() != Value::Kind::kString) return std::nullopt;
  return Destination{queue->asBytes().str()};
}

Parcel originalOf(Message letter) {
  const bool raw = letter.property(kUndecodable) != nullptr;
  std::erase_if(letter.editProperties(),
                [](const Entry& entry) { return entry.name.view().starts_with("millrace_"); });
  return {.message = std::move(letter), .persistent = true, .raw = raw};
}

}  // namespace millrace::amqp
