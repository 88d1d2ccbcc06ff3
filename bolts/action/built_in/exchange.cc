#include "bolts/action/built_in/exchange.h"

#include "bolts/action/conversion.h"
#include "topology/base/text.h"

namespace millrace {

void ExchangeAction::describe(Keys& keys) {
  keys.optional("Body", body_, "A template of what to send. The default is the message's body.");
  keys.optional("Escape", escape_,
                "How values in `Body` are escaped. The default goes by how it begins.");
  keys.optional("ReplyField", replyName_,
                "Where the new message holds the reply: `body`, a property, or `none`.");
  keys.optional("Timeout", timeout_, "The longest that one try may take.");
  keys.optional("MaxReplySize", longestReply_, "A longer reply is a failure.");
  keys.optional("Concurrency", concurrency_,
                "How many messages each task works on at once. 1 keeps their order.");
}

void ExchangeAction::check(const Given& given) {
  replyField_ = Field(replyName_);
  if (const Result<> settable = replyField_.checkSettable(); !settable) {
    given.error("ReplyField", settable.error().message);
  }
  if (replyName_.empty()) given.error("ReplyField", "give body, a property's name, or none");
  if (timeout_ <= Duration::zero()) given.error("Timeout", "give a time above 0");
  if (concurrency_ == 0) given.error("Concurrency", "give 1 or more");
}

std::string ExchangeAction::textToSend(const Message& message) const {
  std::string scratch;
  return body_ ? fillBody(*body_, message, escape_) : std::string(bodyText(message, scratch));
}

Escalation ExchangeAction::withReply(Message message, std::string reply) const {
  const bool isText = isUtf8(reply);
  if (replyName_ == "body") {
    replaceBody(message, Bytes::adopt(std::move(reply)),
                isText ? BodyType::kText : BodyType::kBytes);
  } else if (replyName_ != "none") {
    if (!isText) return {Status::reject("the reply is not UTF-8 text, so only a body can hold it")};
    // Programs end their output with a newline, which is no part of the value.
    if (reply.ends_with('\n')) reply.resize(reply.size() - (reply.ends_with("\r\n") ? 2 : 1));
    const Result<> set = replyField_.set(message, Value::string(Bytes::adopt(std::move(reply))));
    if (!set) return {Status::reject(set.error().message)};
  }
  return {.message = std::move(message)};
}

}  // namespace millrace
