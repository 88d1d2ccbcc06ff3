#pragma once

#include "topology/message/amqp_writer.h"
#include "topology/message/value.h"

// Between Value and its AMQP encoding. What is read is a slice of `owner`, where the item lies.
namespace millrace::amqp {

Value readValue(const Item& item, const Bytes& owner);
void writeValue(Writer& writer, const Value& value);

// Whether the item is a map whose keys are all text.
bool isMapOfNames(const Item& item);
Entries readEntries(const Item& map, const Bytes& owner);
void writeEntries(Writer& writer, const Entries& entries);

void appendHex(std::string& out, std::string_view bytes, bool upperCase);
void appendUuid(std::string& out, std::string_view bytes);

}  // namespace millrace::amqp
