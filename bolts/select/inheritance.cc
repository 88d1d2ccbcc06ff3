#include "bolts/select/inheritance.h"

#include <algorithm>

namespace millrace {
namespace {

bool borrowsCorrelationId(const Headers& headers) {
  return headers.correlationId.empty() && !headers.messageId.empty();
}

Bytes unlessEmpty(const Bytes& text) {
  return text.empty() ? Bytes() : text;
}

}  // namespace

Inheritance::Inheritance(const StringProperty& copied, std::optional<Field> countField,
                         bool itemsGetCount)
    : copiesAll_(copied.given && copied.items.empty()), countField_(std::move(countField)) {
  for (const StringProperty::Item& item : copied.items) {
    // One such as JMSAge may be listed only so that DisplayMask logs it.
    if (item.field.checkSettable()) listed_.push_back(item.field);
  }
  itemsGetCount_ =
      itemsGetCount && countField_ &&
      (copiesAll_ || std::ranges::count(listed_, countField_->name(), &Field::name) > 0);
}

Result<> Inheritance::bequeath(const Message& original, uint64_t count, Message& item) {
  if (copiesAll_) copyEverything(original, item);
  if (!listed_.empty()) {
    if (auto copied = copyListed(original, item); !copied) return copied;
  }
  return itemsGetCount_ ? setCount(item, count) : Result<>();
}

void Inheritance::copyEverything(const Message& original, Message& item) {
  const Headers& from = original.headers();
  if (!from.correlationId.empty() || !from.messageId.empty() || from.groupId.isSet()) {
    Headers& headers = item.editHeaders();
    headers.type = unlessEmpty(from.type);
    headers.correlationId =
        borrowsCorrelationId(from) ? from.messageId : unlessEmpty(from.correlationId);
    // JMS counts it among the properties.
    headers.groupId = from.groupId;
  } else if (!from.type.empty()) {
    // A copy, since a slice would keep the whole of some past message.
    if (!sameName(typed_.headers().type, from.type))
      typed_.editHeaders().type = Bytes::copy(from.type);
    item.shareHeaders(typed_);
  }
  item.shareProperties(original);
}

Result<> Inheritance::copyListed(const Message& original, Message& item) const {
  std::string scratch;
  item.editProperties().reserve(listed_.size());
  for (const Field& field : listed_) {
    if (!field.isHeader()) {
      const Value* value = original.property(field.name());
      if (value) item.setProperty(field.name(), *value);
    } else if (const auto text = field.text(original, scratch); text && !text->empty()) {
      if (auto set = field.set(item, Value::string(*text)); !set) return set;
      if (field.name() == "JMSReplyTo") {
        item.editHeaders().replyToKind = original.headers().replyToKind;
      }
    }
  }
  return {};
}

bool Inheritance::amends(const Message& original) const {
  return countField_ || (copiesAll_ && borrowsCorrelationId(original.headers()));
}

Result<Message> Inheritance::amended(const Message& original, uint64_t count) const {
  Message message = original;
  if (copiesAll_ && borrowsCorrelationId(original.headers())) {
    message.editHeaders().correlationId = original.headers().messageId;
  }
  if (countField_) {
    if (const auto set = setCount(message, count); !set) return set.error();
  }
  return message;
}

// As text, which is how QBroker's consumers get it.
Result<> Inheritance::setCount(Message& message, uint64_t count) const {
  const Result<> set = countField_->set(message, Value::string(std::to_string(count)));
  if (!set) return Error{"CountField " + set.error().message};
  return {};
}

}  // namespace millrace
