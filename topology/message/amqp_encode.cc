#include <algorithm>

#include "topology/base/text.h"
#include "topology/message/amqp_ids.h"
#include "topology/message/amqp_message.h"
#include "topology/message/body_form.h"
#include "topology/message/message_parts.h"

namespace millrace::amqp {
namespace {

// Those written afresh here, and those that a broker adds or routes by, which are for one hop.
constexpr auto kAnnotationsNotPassedOn = std::to_array<std::string_view>(
    {kTypeAnnotation, kDestinationAnnotation, kReplyToAnnotation, kDeliveryTimeAnnotation,
     "x-exchange", "x-routing-key", "x-delivery-count", "x-acquired-count", "x-cc",
     "x-opt-routing-type", "x-opt-delivery-delay", "x-opt-ingress-time"});

// A list section, less the nulls at its end.
class ListSection {
 public:
  ListSection(Writer& writer, SectionCode code) : writer_(writer) {
    writer.descriptor(code);
    opened_ = writer.open(kList8);
  }

  void skip() { ++skipped_; }
  Writer& next() {
    for (count_ += skipped_ + 1; skipped_ > 0; --skipped_) writer_.code(kNull);
    return writer_;
  }
  void text(Code type, std::string_view value) {
    value.data() ? next().variable(type, value) : skip();
  }
  void id(std::string_view value) { value.data() ? writeId(next(), value) : skip(); }
  void number(Code type, int64_t value, int64_t absent = 0) {
    value != absent ? next().fixed(type, value) : skip();
  }
  void close() { writer_.close(opened_, count_); }

 private:
  Writer& writer_;
  size_t opened_ = 0;
  uint32_t count_ = 0;
  uint32_t skipped_ = 0;
};

// A map section, which is left out if it stays empty.
class MapSection {
 public:
  MapSection(Writer& writer, SectionCode code, Code keyType)
      : writer_(writer), start_(writer.size()), keyType_(keyType) {
    writer.descriptor(code);
    opened_ = writer.open(kMap8);
  }

  Writer& key(std::string_view name) {
    writer_.variable(keyType_, name);
    count_ += 2;
    return writer_;
  }
  template <class Predicate>
  void copy(std::string_view encodedMap, Predicate dropped) {
    Reader entries(Reader(encodedMap).nextOrNull().content);
    for (Item name, value; entries.next(name) && entries.next(value);) {
      if (dropped(name.content)) continue;
      writer_.raw({name.encoded.data(), name.encoded.size() + value.encoded.size()});
      count_ += 2;
    }
  }
  void close() { count_ > 0 ? writer_.close(opened_, count_) : writer_.truncate(start_); }

 private:
  Writer& writer_;
  size_t start_;
  size_t opened_ = 0;
  uint32_t count_ = 0;
  Code keyType_;
};

void writeHeader(Writer& writer, const Headers& headers, const Envelope& envelope) {
  ListSection list(writer, kHeaderSection);
  list.next().code(envelope.persistent.value_or(headers.persistent) ? kTrue : kFalse);
  list.number(kUbyte, headers.priority, 4);
  if (headers.expiration > 0) {
    const int64_t timeToLive = std::max<int64_t>(headers.expiration - epochMilliseconds(), 1);
    if (timeToLive < UINT32_MAX) list.number(kUint, timeToLive);
  }
  list.close();
}

void writeAnnotations(Writer& writer, const Headers& headers, BodyForm form,
                      const Envelope& envelope) {
  MapSection map(writer, kMessageAnnotations, kSymbol8);
  if (!form.unannotated) {
    map.key(kTypeAnnotation)
        .fixed(kByte, std::ranges::find(kAnnotatedTypes, form.type) - kAnnotatedTypes.begin());
  }
  if (!envelope.to.empty()) {
    map.key(kDestinationAnnotation).fixed(kByte, static_cast<uint8_t>(envelope.kind));
  }
  if (headers.replyTo.isSet() && headers.replyToKind != DestinationKind::kUnknown) {
    map.key(kReplyToAnnotation).fixed(kByte, static_cast<uint8_t>(headers.replyToKind));
  }
  if (headers.deliveryTime != 0)
    map.key(kDeliveryTimeAnnotation).fixed(kLong, headers.deliveryTime);
  map.copy(headers.annotations,
           [](std::string_view name) { return std::ranges::count(kAnnotationsNotPassedOn, name); });
  map.close();
}

void writeProperties(Writer& writer, const Headers& headers, BodyForm form,
                     const Envelope& envelope) {
  const bool isJavaObject = form.type == BodyType::kObject && form.framing == Framing::kUsual;
  ListSection list(writer, kPropertiesSection);
  list.id(envelope.messageId.empty() ? headers.messageId.view() : envelope.messageId);
  const bool userAllowed = !envelope.onlyUser || headers.userId == *envelope.onlyUser;
  list.text(kBinary8, userAllowed ? headers.userId.view() : std::string_view());
  list.text(kString8, envelope.to.empty() ? std::string_view() : envelope.to);
  list.text(kString8, headers.type);
  list.text(kString8, headers.replyTo);
  list.id(headers.correlationId);
  list.text(kSymbol8, isJavaObject && !headers.contentType.isSet() ? kJavaObjectType
                                                                   : headers.contentType.view());
  list.text(kSymbol8, headers.contentEncoding);
  list.number(kTimestamp, headers.expiration);
  list.number(kTimestamp, headers.timestamp != 0 ? headers.timestamp : envelope.timestamp);
  list.text(kString8, headers.groupId);
  list.number(kUint, headers.groupSequence);
  list.text(kString8, headers.replyToGroupId);
  list.close();
}

void writeApplicationProperties(Writer& writer, const Message& message, const Envelope& envelope) {
  const Bytes& failure = message.headers().failure;
  MapSection map(writer, kApplicationProperties, kString8);
  if (const auto& properties = MessageParts::properties(message)) {
    map.copy(MessageParts::encode(*properties), [&](std::string_view name) {
      return name == kDuplicateIdProperty || (failure.isSet() && name == kReasonProperty);
    });
  }
  if (failure.isSet()) {
    map.key(kReasonProperty)
        .variable(kString8, isUtf8(failure) ? failure.str() : printable(failure));
  }
  if (!envelope.duplicateId.empty()) {
    map.key(kDuplicateIdProperty).variable(kString8, envelope.duplicateId);
  }
  map.close();
}

Framing framingOf(BodyForm form, const Envelope& envelope) {
  if (form.framing == Framing::kAbsent && envelope.needsBody) {
    return form.type == BodyType::kBytes ? Framing::kData : Framing::kNullValue;
  }
  if (form.framing != Framing::kUsual) return form.framing;
  switch (form.type) {
    case BodyType::kText: return Framing::kUsual;
    case BodyType::kMap: return Framing::kValue;
    case BodyType::kStream: return Framing::kSequence;
    case BodyType::kNone: return Framing::kNullValue;
    default: return Framing::kData;
  }
}

std::string_view writeBody(Writer& writer, std::string_view body, BodyForm form,
                           const Envelope& envelope) {
  if (form.verbatim) return VerbatimBody::unpack(body).sections;
  const Framing framing = framingOf(form, envelope);
  if (framing == Framing::kAbsent) return {};
  writer.descriptor(framing == Framing::kData       ? kDataSection
                    : framing == Framing::kSequence ? kSequenceSection
                                                    : kValueSection);
  switch (framing) {
    case Framing::kUsual: writer.variableHead(kString8, body.size()); break;
    case Framing::kData:
    case Framing::kBinaryValue: writer.variableHead(kBinary8, body.size()); break;
    case Framing::kNullValue: writer.code(kNull); return {};
    default:
      if (body.empty()) writer.code(framing == Framing::kSequence ? kList0 : kNull);
  }
  return body;
}

}  // namespace

std::string_view encodeMessage(const Message& message, const Envelope& envelope,
                               std::string& head) {
  Writer writer(head);
  const MessageParts::Body body = MessageParts::body(message);
  const BodyForm form = BodyForm::unpack(body.form);
  writeHeader(writer, message.headers(), envelope);
  writeAnnotations(writer, message.headers(), form, envelope);
  writeProperties(writer, message.headers(), form, envelope);
  writeApplicationProperties(writer, message, envelope);
  return writeBody(writer, body.bytes, form, envelope);
}

}  // namespace millrace::amqp
