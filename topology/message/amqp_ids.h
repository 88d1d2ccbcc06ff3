#pragma once

#include "topology/base/bytes.h"
#include "topology/message/amqp_writer.h"

// Message and correlation ids. A string is itself. A uuid, ulong or binary is written as JMS
// clients write it, such as `ID:AMQP_ULONG:7`, and goes back on the wire as the type that it was.
namespace millrace::amqp {

// Unset for a null.
Bytes readId(const Item& item, const Bytes& owner);
void writeId(Writer& writer, std::string_view id);

}  // namespace millrace::amqp
