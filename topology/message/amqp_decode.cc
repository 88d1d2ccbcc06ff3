#include <fmt/core.h>

#include <algorithm>

#include "topology/base/text.h"
#include "topology/message/amqp_body.h"
#include "topology/message/amqp_ids.h"
#include "topology/message/amqp_message.h"
#include "topology/message/message_parts.h"

namespace millrace::amqp {
namespace {

void readProperties(const Item& list, const Bytes& wire, Headers& headers) {
  Reader fields(list.content);
  bool wasBinary = false;
  const auto bytes = [&] {
    const Item item = fields.nextOrNull();
    wasBinary = item.isBinary();
    return item.isText() || wasBinary ? wire.slice(item.content) : Bytes();
  };
  // These are sent on as strings, and a broker hangs up on one that is not UTF-8.
  const auto text = [&] {
    Bytes given = bytes();
    return wasBinary && !isUtf8(given) ? Bytes::adopt(printable(given)) : given;
  };
  const auto number = [&] { return fields.nextOrNull().integerOr(0); };
  headers.messageId = readId(fields.nextOrNull(), wire);
  headers.userId = bytes();
  headers.destination = text();
  headers.type = text();
  headers.replyTo = text();
  headers.correlationId = readId(fields.nextOrNull(), wire);
  headers.contentType = text();
  headers.contentEncoding = text();
  headers.expiration = number();
  headers.timestamp = number();
  headers.groupId = text();
  headers.groupSequence = static_cast<int32_t>(number());
  headers.replyToGroupId = text();
}

void readHeader(const Item& list, bool trustFirstAcquirer, Headers& headers) {
  Reader fields(list.content);
  const auto number = [&](int64_t absent) { return fields.nextOrNull().integerOr(absent); };
  headers.persistent = number(0) != 0;
  headers.priority = std::clamp<int64_t>(number(headers.priority), 0, 9);
  const auto timeToLive = static_cast<uint32_t>(number(0));
  if (timeToLive > 0 && headers.expiration == 0) {
    headers.expiration = epochMilliseconds() + timeToLive;
  }
  const bool firstAcquirer = number(0) != 0;
  headers.redeliveries = std::max<uint32_t>(number(0), trustFirstAcquirer && !firstAcquirer);
}

// As older clients give it, such as `queue,temporary`.
DestinationKind kindFromWords(std::string_view words) {
  using enum DestinationKind;
  const auto has = [&](std::string_view word) {
    return words.find(word) != std::string_view::npos;
  };
  if (has("topic")) return has("temporary") ? kTemporaryTopic : kTopic;
  return has("temporary") ? kTemporaryQueue : kQueue;
}

// Gives the type that the sender says the body has, if it says.
Result<std::optional<BodyType>> readAnnotations(const Item& map, const Bytes& wire,
                                                Headers& headers) {
  std::optional<BodyType> claimed;
  if (map.isNull()) return claimed;
  headers.annotations = wire.slice(map.encoded);
  Reader entries(map.content);
  for (Item key, value; entries.next(key) && entries.next(value);) {
    if (key.content == kTypeAnnotation) {
      const auto number = static_cast<uint64_t>(value.integerOr(-1));
      if (number >= kAnnotatedTypes.size()) {
        return Error{fmt::format("its {} is not a number from 0 to 5", kTypeAnnotation)};
      }
      claimed = kAnnotatedTypes[number];
    } else if (key.content == kDeliveryTimeAnnotation) {
      headers.deliveryTime = value.integerOr(0);
    } else if (key.content == kReplyToAnnotation) {
      headers.replyToKind = static_cast<DestinationKind>(std::min<uint64_t>(
          value.integerOr(-1), static_cast<uint64_t>(DestinationKind::kUnknown)));
    } else if (key.content == "x-opt-reply-type" &&
               headers.replyToKind == DestinationKind::kUnknown) {
      headers.replyToKind = kindFromWords(value.content);
    }
  }
  return claimed;
}

}  // namespace

Result<Message> decodeMessage(const Bytes& wire, bool trustFirstAcquirer) {
  Sections sections;
  if (const Result<> split = splitSections(wire, sections); !split) return split.error();
  auto headers = makeRef<Section<Headers>>();
  readProperties(sections.properties, wire, headers->content);
  readHeader(sections.header, trustFirstAcquirer, headers->content);
  const auto claimed = readAnnotations(sections.annotations, wire, headers->content);
  if (!claimed) return claimed.error();
  ReadBody body = readBody(sections, wire, *claimed, headers->content.contentType);
  MessageParts::PropertyPart properties;
  if (sections.applicationProperties.count > 0) {
    properties = MessageParts::propertiesFrom(wire.slice(sections.applicationProperties.encoded));
  }
  return MessageParts::assemble(std::move(headers), std::move(properties), std::move(body.bytes),
                                body.form.pack());
}

}  // namespace millrace::amqp
