#pragma once

#include "bolts/action/action.h"
#include "bolts/action/format/body_template.h"

namespace millrace {

// What the http and command actions share: each sends text made from a message to something
// outside, and makes the escalation from the reply.
class ExchangeAction : public Action {
 public:
  // An override of either calls the one here too.
  void describe(Keys& keys) override;
  void check(const Given& given) override;

  size_t concurrency() const final { return concurrency_; }

 protected:
  ExchangeAction(Duration timeout, uint32_t concurrency)
      : timeout_(timeout), concurrency_(concurrency) {}

  const std::optional<Template>& bodyTemplate() const { return body_; }
  Duration timeout() const { return timeout_; }
  size_t longestReply() const { return longestReply_.bytes; }

  std::string textToSend(const Message& message) const;
  // A copy of the message that holds the reply.
  Escalation withReply(Message message, std::string reply) const;

 private:
  std::optional<Template> body_;
  std::optional<Escape> escape_;
  std::string replyName_ = "body";
  Field replyField_;
  Duration timeout_;
  ByteSize longestReply_{16 << 20};
  uint32_t concurrency_;
};

}  // namespace millrace
