#pragma once

#include "topology/config/value_types.h"
#include "topology/message/message.h"

namespace millrace {

enum class MessageType { kText, kBytes, kMap, kObject };
Choices<MessageType> choices(MessageType /*tag*/);

// Gives the message a body of that type. After an error it is unchanged.
Result<> convert(Message& message, MessageType wanted);

// Gives the message a body that has nothing to do with its last one.
void replaceBody(Message& message, Bytes body, BodyType type);

}  // namespace millrace
