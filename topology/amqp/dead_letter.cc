#include "topology/amqp/dead_letter.h"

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

std::optional<Destination> originOf(const Message& letter) {
  const Value* queue = letter.property(kQueue);
  if (!queue || queue->kind() != Value::Kind::kString) return std::nullopt;
  return Destination{queue->asBytes().str()};
}

Parcel originalOf(Message letter) {
  const bool raw = letter.property(kUndecodable) != nullptr;
  std::erase_if(letter.editProperties(),
                [](const Entry& entry) { return entry.name.view().starts_with("millrace_"); });
  return {.message = std::move(letter), .raw = raw};
}

}  // namespace millrace::amqp
