#pragma once

#include <cstdint>
#include <optional>

#include "topology/base/bytes.h"

namespace millrace {

// The first four are numbered as on the wire.
enum class DestinationKind : uint8_t { kQueue, kTopic, kTemporaryQueue, kTemporaryTopic, kUnknown };

// A message's JMS headers. A text that is not `isSet()`, or a time of 0, is unset.
struct Headers {
  Bytes type;
  Bytes messageId;
  Bytes correlationId;
  Bytes destination;
  Bytes replyTo;
  Bytes groupId;
  Bytes userId;
  Bytes contentType;
  Bytes contentEncoding;
  Bytes replyToGroupId;
  // The AMQP message annotations that it arrived with, as an encoded map.
  Bytes annotations;
  // Why a bolt sent the message down its failure stream. Not a JMS header.
  Bytes failure;
  int64_t timestamp = 0;
  int64_t expiration = 0;
  int64_t deliveryTime = 0;
  int32_t groupSequence = 0;
  // Deliveries before this one: JMSXDeliveryCount less one.
  uint32_t redeliveries = 0;
  uint8_t priority = 4;
  bool persistent = true;
  DestinationKind replyToKind = DestinationKind::kUnknown;
};

// The time now, as the headers count it.
int64_t epochMilliseconds();

}  // namespace millrace
