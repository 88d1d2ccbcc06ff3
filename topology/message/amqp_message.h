#pragma once

#include <array>
#include <optional>
#include <string>

#include "topology/message/message.h"

// Whole messages on the wire, mapped to JMS as Qpid JMS maps them.
namespace millrace::amqp {

inline constexpr std::string_view kTypeAnnotation = "x-opt-jms-msg-type";
inline constexpr std::string_view kDestinationAnnotation = "x-opt-jms-dest";
inline constexpr std::string_view kReplyToAnnotation = "x-opt-jms-reply-to";
inline constexpr std::string_view kDeliveryTimeAnnotation = "x-opt-delivery-time";
inline constexpr std::string_view kJavaObjectType = "application/x-java-serialized-object";
// Artemis drops a message whose value here it has seen lately at the same address.
inline constexpr std::string_view kDuplicateIdProperty = "_AMQ_DUPL_ID";
inline constexpr std::string_view kReasonProperty = "millrace_reason";

// In the order of the numbers that kTypeAnnotation gives them.
inline constexpr std::array kAnnotatedTypes{BodyType::kNone,  BodyType::kObject, BodyType::kMap,
                                            BodyType::kBytes, BodyType::kStream, BodyType::kText};

// Checks the structure of every section. The message holds slices of `wire`. With
// `trustFirstAcquirer`, a message not marked as a first delivery counts as redelivered.
Result<Message> decodeMessage(const Bytes& wire, bool trustFirstAcquirer = false);

// What the sender decides about a message, in place of what its headers say.
struct Envelope {
  // JMSDestination. Left out if empty.
  std::string_view to;
  DestinationKind kind = DestinationKind::kQueue;
  std::string_view messageId;
  // Given to a message that has no JMSTimestamp.
  int64_t timestamp = 0;
  // One that the message arrived with is never passed on: it could get a resend dropped.
  std::string_view duplicateId;
  std::optional<bool> persistent;
  // For a broker that refuses a JMSXUserID other than the sender's own: any other is left out.
  std::optional<std::string_view> onlyUser;
  // For a broker that refuses a message with no body section.
  bool needsBody = false;
};

// The encoding is what this appends to `head`, followed by what it returns, which lies within the
// message. `Headers::failure` becomes kReasonProperty.
std::string_view encodeMessage(const Message& message, const Envelope& envelope, std::string& head);

}  // namespace millrace::amqp
