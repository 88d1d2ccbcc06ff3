#include "topology/message/message_parts.h"

#include <algorithm>
#include <cstring>

#include "topology/message/amqp_values.h"
#include "topology/message/body_form.h"
#include "topology/message/packed_headers.h"

namespace millrace {
namespace {

struct KeptBytes final : Shared {
  explicit KeptBytes(Bytes kept) : bytes(std::move(kept)) {}
  Bytes bytes;
};

template <class Content>
Ref<Section<Content>> undecoded(Bytes&& encoded) {
  auto section = makeRef<Section<Content>>();
  section->encoded = std::move(encoded);
  section->decoded = false;
  return section;
}

}  // namespace

Bytes VerbatimBody::pack() const {
  const uint64_t size = body.size();
  char* to = nullptr;
  Bytes packed = Bytes::allocate(sizeof size + size + sections.size(), to);
  std::memcpy(to, &size, sizeof size);
  std::ranges::copy(sections, std::ranges::copy(body, to + sizeof size).out);
  return packed;
}

VerbatimBody VerbatimBody::unpack(std::string_view packed) {
  uint64_t size = 0;
  if (packed.size() < sizeof size) return {};
  std::memcpy(&size, packed.data(), sizeof size);
  packed.remove_prefix(sizeof size);
  size = std::min<uint64_t>(size, packed.size());
  return {packed.substr(0, size), packed.substr(size)};
}

std::string_view MessageParts::encode(Section<Headers>& headers) {
  if (!headers.encoded.isSet()) headers.encoded = packHeaders(headers.content);
  return headers.encoded;
}

std::string_view MessageParts::encode(Section<Entries>& properties) {
  if (!properties.encoded.isSet()) {
    thread_local std::string scratch;
    scratch.clear();
    amqp::Writer writer(scratch);
    amqp::writeEntries(writer, properties.content);
    properties.encoded = Bytes::copy(scratch);
  }
  return properties.encoded;
}

MessageParts::HeaderPart MessageParts::headersFrom(Bytes encoded) {
  return undecoded<Headers>(std::move(encoded));
}

MessageParts::PropertyPart MessageParts::propertiesFrom(Bytes encoded) {
  return undecoded<Entries>(std::move(encoded));
}

MessageParts::Body MessageParts::body(const Message& message) {
  const auto* kept = static_cast<const KeptBytes*>(message.verbatim_.get());
  return {kept ? kept->bytes : message.body_,
          static_cast<uint8_t>(static_cast<uint8_t>(message.type_) | message.framing_)};
}

Message MessageParts::assemble(HeaderPart headers, PropertyPart properties, Bytes body,
                               uint8_t form) {
  const BodyForm unpacked = BodyForm::unpack(form);
  Message message(std::move(body), unpacked.type);
  message.headers_ = std::move(headers);
  message.properties_ = std::move(properties);
  message.framing_ = form ^ static_cast<uint8_t>(unpacked.type);
  if (unpacked.verbatim) {
    message.verbatim_ = makeRef<KeptBytes>(message.body_);
    message.body_ = message.body_.slice(VerbatimBody::unpack(message.body_).body);
  }
  return message;
}

}  // namespace millrace
