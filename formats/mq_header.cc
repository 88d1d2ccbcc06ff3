#include "formats/mq_header.h"

#include <algorithm>
#include <array>

#include "formats/xml/element.h"
#include "topology/base/escape.h"
#include "topology/base/text.h"
#include "topology/config/value_types.h"
#include "topology/message/header_list.h"

namespace millrace {
namespace {

constexpr std::string_view kOpening =
    R"(<mq_header xmlns="http://www.hitachi.co.jp/soft/xml/cosminexus/csc/reception/mq/header")"
    R"( xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><jms_header>)";

// The headers that have an element of their own, in the schema's order.
constexpr std::array<std::string_view, 10> kElements{
    "JMSDestination", "JMSDeliveryMode", "JMSMessageID", "JMSTimestamp",     "JMSExpiration",
    "JMSRedelivered", "JMSPriority",     "JMSReplyTo",   "JMSCorrelationID", "JMSType"};

void appendElement(std::string& out, std::string_view tag, std::optional<std::string_view> text) {
  (out += '<') += tag;
  if (!text) {
    out += R"( xsi:nil="true"/>)";
    return;
  }
  appendXmlEscaped(out += '>', *text);
  ((out += "</") += tag) += '>';
}

void appendNamed(std::string& out, std::string_view tag, std::string_view name,
                 std::optional<std::string_view> text) {
  appendXmlEscaped(((out += '<') += tag) += R"( name=")", name);
  appendXmlEscaped(out += R"(">)", text.value_or(""));
  ((out += "</") += tag) += '>';
}

std::optional<std::string_view> ifSet(const Bytes& text) {
  return text.isSet() ? std::optional(text.view()) : std::nullopt;
}

const std::string* attribute(const xml::Element& element, std::string_view name) {
  for (const auto& [key, value] : element.attributes) {
    if (key == name) return &value;
  }
  return nullptr;
}

Result<> applyHeader(const xml::Element& element, Message& message) {
  if (element.name == "JMSHeaderExtension") {
    const std::string* name = attribute(element, "name");
    if (name == nullptr) return Error{"a <JMSHeaderExtension> has no name"};
    const Value value = Value::string(element.text);
    // Another provider's header has no place among ours, so it is kept as a property.
    if (!restoreHeader(message, *name, {})) {
      message.setProperty(Bytes::copy(*name), value);
      return {};
    }
    return restoreHeader(message, *name, value);
  }
  const std::string* nil = attribute(element, "nil");
  const bool unset =
      element.text.empty() && ((nil != nullptr && *nil != "false" && *nil != "0") ||
                               (element.name != "JMSType" && element.name != "JMSCorrelationID"));
  return restoreHeader(message, element.name, unset ? Value() : Value::string(element.text));
}

Result<> applyProperty(const xml::Element& element, Message& message) {
  const std::string* name = attribute(element, "name");
  if (element.name != "property" || name == nullptr) {
    return Error{"expected <property name=\"...\"> in <user_property>"};
  }
  // The document has no types, so a property that it leaves as it is keeps its own.
  std::string scratch;
  const Value* present = message.property(*name);
  if (present == nullptr || present->text(scratch) != element.text) {
    message.setProperty(Bytes::copy(*name), Value::string(element.text));
  }
  return {};
}

// With `any`, a text body must be XML and a bytes body is binary; no other type has a format.
Result<> checkBodyIsAny(const Message& message) {
  if (message.type() == BodyType::kBytes) return {};
  if (message.type() != BodyType::kText) return Error{"with `any`, it must be text or bytes"};
  const auto tree = xml::parseTree(message.body(), xml::Encoding::kUtf8);
  if (!tree) return Error{"with `any`, a text message must be XML: " + tree.error().message};
  return {};
}

}  // namespace

void appendMqHeader(std::string& out, const Message& message) {
  const Headers& headers = message.headers();
  const std::string timestamp = std::to_string(headers.timestamp);
  const std::string expiration = std::to_string(headers.expiration);
  const std::string priority = std::to_string(headers.priority);
  const std::array<std::optional<std::string_view>, kElements.size()> values{
      ifSet(headers.destination),
      headers.persistent ? "2" : "1",
      ifSet(headers.messageId),
      timestamp,
      expiration,
      headers.redeliveries > 0 ? "true" : "false",
      priority,
      ifSet(headers.replyTo),
      ifSet(headers.correlationId),
      ifSet(headers.type)};
  out += kOpening;
  for (size_t i = 0; i < kElements.size(); ++i) appendElement(out, kElements[i], values[i]);
  const auto extend = [&](std::string_view name, std::string_view text) {
    if (std::ranges::count(kElements, name) == 0)
      appendNamed(out, "JMSHeaderExtension", name, text);
  };
  forEachHeader(headers, extend, [&](std::string_view name, int64_t number) {
    extend(name, std::to_string(number));
  });
  out += "</jms_header><user_property>";
  std::string scratch;
  for (const Entry& entry : message.properties()) {
    appendNamed(out, "property", entry.name, entry.value.text(scratch));
  }
  out += "</user_property></mq_header>";
}

Message mqHeaderOf(const Message& message) {
  constexpr size_t kUsualSize = 1024;
  std::string document;
  document.reserve(kUsualSize);
  appendMqHeader(document, message);
  return Message(Bytes::adopt(std::move(document)));
}

Result<> applyMqHeader(std::string_view document, Message& message) {
  // Setting each property searches the others.
  constexpr size_t kMostItems = 10'000;
  const Result<xml::Element> root = xml::parseElement(
      document, isUtf8(document) ? xml::Encoding::kUtf8 : xml::Encoding::kAsDeclared);
  if (!root) return Error{"mq_header: " + root.error().message};
  if (root->name != "mq_header") return Error{"expected <mq_header>, not <" + root->name + ">"};
  Message changed = message;
  size_t items = 0;
  for (const xml::Element& part : root->children) {
    const bool isHeader = part.name == "jms_header";
    if (!isHeader && part.name != "user_property") {
      return Error{"mq_header: expected <jms_header> or <user_property>, not <" + part.name + ">"};
    }
    items += part.children.size();
    if (items > kMostItems) return Error{"mq_header: more than 10,000 headers and properties"};
    for (const xml::Element& element : part.children) {
      const Result<> done =
          isHeader ? applyHeader(element, changed) : applyProperty(element, changed);
      if (!done) return Error{"mq_header: " + done.error().message};
    }
  }
  message = std::move(changed);
  return {};
}

void MqHeaderProducer::describe(Keys& keys) {
  keys.optional("field", into_, "The property that holds the document, or `body` for the body.");
  keys.optional("any", any_,
                "Takes only a bytes message, or a text message that is well-formed XML. Otherwise "
                "the body may be in any format.");
}

void MqHeaderProducer::check(const Given& given) {
  field_ = Field(into_);
  if (into_.empty() || field_.isHeader()) given.error("field", "give a property's name, or body");
}

Result<Message> MqHeaderProducer::produce(Message message) const {
  if (const Result<> fits = any_ ? checkBodyIsAny(message) : Result<>(); !fits) return fits.error();
  const Bytes document = mqHeaderOf(message).body();
  if (into_ == "body") {
    message.setBody(document, BodyType::kText);
  } else {
    message.setProperty(field_.name(), Value::string(document));
  }
  return message;
}

Result<Message> MqHeaderProducer::consume(Message message) const {
  std::string scratch;
  const Message original = message;
  const std::optional<std::string_view> document = field_.text(original, scratch);
  if (!document) return Error{"the property \"" + into_ + "\" is not set"};
  std::erase_if(message.editProperties(), [&](const Entry& entry) { return entry.name == into_; });
  if (const Result<> done = applyMqHeader(*document, message); !done) return done.error();
  return message;
}

}  // namespace millrace
