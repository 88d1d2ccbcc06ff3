#pragma once

#include <cstdint>
#include <optional>

#include "topology/base/bytes.h"

namespace millrace {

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
};

}  // namespace millrace
