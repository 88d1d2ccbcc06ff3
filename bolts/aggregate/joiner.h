#pragma once

#include <span>

#include "topology/config/value_types.h"
#include "topology/message/message.h"

namespace millrace {

enum class JoinFormat { kLines, kJson, kXml };
Choices<JoinFormat> choices(JoinFormat /*tag*/);

// Makes one message of many.
class Joiner {
 public:
  void describe(Keys& keys);
  void check(const Given& given);

  // Why the message can't be a part, if it can't.
  Result<> admit(const Message& part) const;
  // The result has the properties, JMSType and JMSCorrelationID on which all the parts agree.
  Message join(std::span<const Message* const> parts) const;

 private:
  void appendBody(std::string& out, const Message& part) const;

  JoinFormat format_ = JoinFormat::kLines;
  std::string root_ = "items";
};

}  // namespace millrace
