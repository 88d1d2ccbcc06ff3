#include "topology/message/message.h"

#include <chrono>

#include "topology/message/amqp_values.h"
#include "topology/message/packed_headers.h"

namespace millrace {
namespace {

template <class Content>
Content& edit(Ref<Section<Content>>& section) {
  if (!section || section->isShared()) {
    auto own = makeRef<Section<Content>>();
    if (section) own->content = section->content;
    section = std::move(own);
  }
  section->encoded = {};
  return section->content;
}

}  // namespace

int64_t epochMilliseconds() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

const Headers& Message::decodeHeaders() const {
  static const Headers kDefaults;
  if (!headers_) return kDefaults;
  unpackHeaders(headers_->encoded, headers_->content);
  headers_->decoded = true;
  return headers_->content;
}

const Entries& Message::decodeProperties() const {
  static const Entries kNone;
  if (!properties_) return kNone;
  const Bytes& encoded = properties_->encoded;
  properties_->content = amqp::readEntries(amqp::Reader(encoded).nextOrNull(), encoded);
  properties_->decoded = true;
  properties_->mayNameBody = findEntry(properties_->content, "body") != nullptr;
  return properties_->content;
}

Headers& Message::editHeaders() {
  if (headers_ && !headers_->decoded) decodeHeaders();
  return edit(headers_);
}

Entries& Message::editProperties() {
  if (properties_ && !properties_->decoded) decodeProperties();
  Entries& entries = edit(properties_);
  properties_->mayNameBody = true;
  return entries;
}

void Message::setProperty(const Bytes& name, Value value) {
  if (properties_ && !properties_->decoded) decodeProperties();
  const bool mayNameBody = mayHaveBodyProperty() || name == "body";
  setEntry(edit(properties_), name, std::move(value));
  properties_->mayNameBody = mayNameBody;
}

Result<Entries> Message::map() const {
  if (type_ != BodyType::kMap) return Error{"not a map message"};
  if (body_.empty()) return Entries{};
  const amqp::Item item = amqp::Reader(body_).nextOrNull();
  if (!amqp::isMapOfNames(item)) return Error{"the body is not a map with text keys"};
  return amqp::readEntries(item, body_);
}

void Message::setMap(const Entries& entries) {
  std::string encoded;
  amqp::Writer writer(encoded);
  amqp::writeEntries(writer, entries);
  setBody(Bytes::adopt(std::move(encoded)), BodyType::kMap);
}

Result<std::vector<Value>> Message::stream() const {
  if (type_ != BodyType::kStream) return Error{"not a stream message"};
  std::vector<Value> values;
  if (body_.empty()) return values;
  const amqp::Item list = amqp::Reader(body_).nextOrNull();
  if (!list.isList()) return Error{"the body is not a list"};
  amqp::Reader reader(list.content);
  for (amqp::Item item; reader.next(item);) values.push_back(amqp::readValue(item, body_));
  return values;
}

void Message::setStream(const std::vector<Value>& values) {
  std::string encoded;
  amqp::Writer writer(encoded);
  const size_t list = writer.open(amqp::kList8);
  for (const Value& value : values) amqp::writeValue(writer, value);
  writer.close(list, values.size());
  setBody(Bytes::adopt(std::move(encoded)), BodyType::kStream);
}

}  // namespace millrace
