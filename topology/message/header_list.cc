#include "topology/message/header_list.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "topology/base/text.h"
#include "topology/message/field.h"

namespace millrace {
namespace {

struct NamedHeader {
  std::string_view name;
  // Null for one that is not plain text.
  Bytes Headers::* text = nullptr;
};

constexpr auto kHeaders = std::to_array<NamedHeader>({
    {"JMSType", &Headers::type},
    {"JMSMessageID", &Headers::messageId},
    {"JMSCorrelationID", &Headers::correlationId},
    {"JMSPriority"},
    {"JMSTimestamp"},
    {"JMSDestination", &Headers::destination},
    {"JMSReplyTo", &Headers::replyTo},
    {"JMSDeliveryMode"},
    {"JMSExpiration"},
    {"JMSDeliveryTime"},
    {"JMSRedelivered"},
    {"JMSXDeliveryCount"},
    {"JMSXGroupID", &Headers::groupId},
    {"JMSXGroupSeq"},
    {"JMSXUserID", &Headers::userId},
    {"JMS_AMQP_ContentType", &Headers::contentType},
    {"JMS_AMQP_ContentEncoding", &Headers::contentEncoding},
    {"JMS_AMQP_ReplyToGroupID", &Headers::replyToGroupId},
});

Error unknownHeader(std::string_view name) {
  std::vector<std::string> names;
  names.reserve(kHeaders.size());
  for (const NamedHeader& header : kHeaders) names.emplace_back(header.name);
  return {fmt::format("\"{}\" is not a header; {}", excerpt(name, 60), suggestion(name, names))};
}

}  // namespace

Result<> restoreHeader(Message& message, std::string_view name, const Value& value) {
  const auto* header = std::ranges::find(kHeaders, name, &NamedHeader::name);
  if (header == kHeaders.end()) {
    header = std::ranges::find_if(
        kHeaders, [&](const NamedHeader& known) { return sameKey(known.name, name); });
  }
  if (header == kHeaders.end()) return unknownHeader(name);
  if (value.kind() == Value::Kind::kNull) return {};
  std::string scratch;
  if (header->text != nullptr) {
    message.editHeaders().*header->text =
        value.kind() == Value::Kind::kString ? value.asBytes() : Bytes::copy(value.text(scratch));
  } else if (header->name == "JMSRedelivered") {
    uint32_t& count = message.editHeaders().redeliveries;
    count = equalsIgnoreAsciiCase(trim(value.text(scratch)), "true") ? std::max(count, 1U) : 0;
  } else if (header->name == "JMSXDeliveryCount") {
    const auto count = parseNumber<uint32_t>(trim(value.text(scratch)));
    if (!count || *count == 0) return Error{"JMSXDeliveryCount: expected a whole number from 1"};
    message.editHeaders().redeliveries = *count - 1;
  } else {
    return Field(header->name).set(message, value);
  }
  return {};
}

}  // namespace millrace
