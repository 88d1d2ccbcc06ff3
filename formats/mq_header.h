#pragma once

#include <string>

#include "topology/config/keys.h"
#include "topology/message/field.h"

// A message's headers and properties as Hitachi's `mq_header` XML document.
namespace millrace {

// Appends the document. Every header of the schema is there, and an unset one is nil.
void appendMqHeader(std::string& out, const Message& message);

// A text message whose body is the document, to aim an XPath at.
Message mqHeaderOf(const Message& message);

// Sets the headers and properties that a document gives, and leaves the others. After an error the
// message is unchanged.
Result<> applyMqHeader(std::string_view document, Message& message);

// Gives a message its document. It is a section of config, for a spout or an action.
class MqHeaderProducer {
 public:
  void describe(Keys& keys);
  void check(const Given& given);

  Result<Message> produce(Message message) const;
  // The reverse: applies the document that `produce` stored, and removes it if it was a property.
  Result<Message> consume(Message message) const;
  const std::string& into() const { return into_; }

 private:
  std::string into_ = "mq_header";
  bool any_ = false;
  Field field_{into_};
};

}  // namespace millrace
