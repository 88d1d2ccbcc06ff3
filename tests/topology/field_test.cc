#include "topology/message/field.h"

#include <gtest/gtest.h>

#include "topology/message/amqp_message.h"
#include "topology/message/message_parts.h"

namespace millrace {
namespace {

const Field kBody("body");

Message fromABroker(const Message& message) {
  std::string wire;
  const std::string_view rest = amqp::encodeMessage(message, {}, wire);
  return *amqp::decodeMessage(Bytes::copy(wire += rest));
}

Message fromAWorker(const Message& message) {
  const MessageParts::Body body = MessageParts::body(message);
  const Bytes properties = Bytes::copy(MessageParts::encode(*MessageParts::properties(message)));
  return MessageParts::assemble({}, MessageParts::propertiesFrom(properties),
                                Bytes::copy(body.bytes), body.form);
}

Message withAnotherProperty(Message message) {
  message.setProperty(Bytes::literal("other"), Value::integer(1));
  return message;
}

// However it has travelled, and whether or not it has been read or changed since.
void expectBodyToGive(const Message& message, std::string_view wanted) {
  Message item(message.body());
  item.shareProperties(message);
  for (const Message& each :
       {message, item, withAnotherProperty(message), fromABroker(message), fromAWorker(message),
        withAnotherProperty(fromABroker(message)), withAnotherProperty(fromAWorker(message))}) {
    std::string scratch;
    EXPECT_EQ(kBody.text(each, scratch), wanted);
    EXPECT_EQ(kBody.text(each, scratch), wanted) << "once decoded";
  }
}

TEST(Field, APropertyCalledBodyHidesTheBody) {
  const Message plain = withAnotherProperty(Message(Bytes::literal("text")));
  const Value value = Value::string(Bytes::literal("property"));
  Message set = plain;
  set.setProperty(kBody.name(), value);
  expectBodyToGive(set, "property");
  Message edited = plain;
  edited.editProperties().push_back({kBody.name(), value});
  expectBodyToGive(edited, "property");
  expectBodyToGive(plain, "text");

  set.setProperty(kBody.name(), Value());
  expectBodyToGive(set, "text");
  edited.editProperties().pop_back();
  expectBodyToGive(edited, "text");
}

}  // namespace
}  // namespace millrace
