#pragma once

#include <string_view>

#include "topology/message/message.h"

// A message's headers by name, for the formats that write all of them out and read them back.
namespace millrace {

// Calls `text(name, value)` or `number(name, value)` for JMSPriority and each header that is set.
template <class Text, class Number>
void forEachHeader(const Headers& headers, Text text, Number number) {
  const auto textIfSet = [&](std::string_view name, const Bytes& value) {
    if (value.isSet()) text(name, value.view());
  };
  const auto numberIfSet = [&](std::string_view name, int64_t value) {
    if (value != 0) number(name, value);
  };
  textIfSet("JMSType", headers.type);
  textIfSet("JMSMessageID", headers.messageId);
  textIfSet("JMSCorrelationID", headers.correlationId);
  textIfSet("JMSDestination", headers.destination);
  textIfSet("JMSReplyTo", headers.replyTo);
  number("JMSPriority", headers.priority);
  numberIfSet("JMSDeliveryMode", headers.persistent ? 0 : 1);
  numberIfSet("JMSTimestamp", headers.timestamp);
  numberIfSet("JMSExpiration", headers.expiration);
  numberIfSet("JMSDeliveryTime", headers.deliveryTime);
  numberIfSet("JMSXDeliveryCount", headers.redeliveries > 0 ? headers.redeliveries + 1L : 0);
  textIfSet("JMSXGroupID", headers.groupId);
  numberIfSet("JMSXGroupSeq", headers.groupSequence);
  textIfSet("JMSXUserID", headers.userId);
  textIfSet("JMS_AMQP_ContentType", headers.contentType);
  textIfSet("JMS_AMQP_ContentEncoding", headers.contentEncoding);
  textIfSet("JMS_AMQP_ReplyToGroupID", headers.replyToGroupId);
}

// Sets any of those headers, or JMSRedelivered, even one that only a broker would set.
Result<> restoreHeader(Message& message, std::string_view name, const Value& value);

}  // namespace millrace
