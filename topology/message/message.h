#pragma once

#include <cstdint>
#include <typeinfo>

#include "topology/base/bytes.h"
#include "topology/base/result.h"
#include "topology/message/headers.h"
#include "topology/message/value.h"

namespace millrace {

enum class BodyType : uint8_t { kText, kBytes, kMap, kStream, kObject, kNone };

// Headers or properties: shared between messages, decoded on first read, encoded on first send.
template <class Content>
struct Section final : Shared {
  // Written out, since value-initialising would first zero what the members then set.
  Section() {}  // NOLINT(modernize-use-equals-default)
  explicit Section(Content initial) : content(std::move(initial)) {}
  Content content;
  // As MessageParts gives it. Unset once the content has changed.
  Bytes encoded;
  bool decoded = true;
  // For properties. Nothing is known of it once `editProperties` has handed them out.
  bool mayNameBody = false;
};

// A JMS message. A copy shares everything, and a change copies only the part that it touches.
// Like Bytes, it stays on the thread that made it.
class Message {
 public:
  Message() = default;
  explicit Message(Bytes body, BodyType type = BodyType::kText)
      : body_(std::move(body)), type_(type) {}

  const Headers& headers() const {
    return headers_ && headers_->decoded ? headers_->content : decodeHeaders();
  }
  Headers& editHeaders();
  void shareHeaders(const Message& from) { headers_ = from.headers_; }

  const Entries& properties() const {
    return properties_ && properties_->decoded ? properties_->content : decodeProperties();
  }
  Entries& editProperties();
  const Value* property(std::string_view name) const { return findEntry(properties(), name); }
  void setProperty(const Bytes& name, Value value);
  // False only if no property is called `body`, which saves a search before each use of the body.
  bool mayHaveBodyProperty() const {
    return properties_ && (properties_->mayNameBody || !properties_->decoded);
  }
  void shareProperties(const Message& from) { properties_ = from.properties_; }

  BodyType type() const { return type_; }
  // The text (always UTF-8) or the bytes. For a map or a stream it is the AMQP encoding.
  const Bytes& body() const { return body_; }
  void setBody(Bytes body, BodyType type) {
    body_ = std::move(body);
    noteNewBody(type);
  }
  // The same as setting `whole.slice(part)`, but cheaper for one part after another.
  void setBodyToSlice(const Bytes& whole, std::string_view part, BodyType type) {
    body_.becomeSlice(whole, part);
    noteNewBody(type);
  }
  Result<Entries> map() const;
  void setMap(const Entries& entries);
  Result<std::vector<Value>> stream() const;
  void setStream(const std::vector<Value>& values);

  // What an earlier bolt on this thread made of the body, so that it is parsed once. A new body
  // clears it, and so does waiting in a queue, where it would be memory that nothing counts.
  template <class Parsed>
  Parsed* parsed() const {
    const Shared* cached = parsed_.get();
    return cached && typeid(*cached) == typeid(Parsed) ? static_cast<Parsed*>(parsed_.get())
                                                       : nullptr;
  }
  void setParsed(Ref<Shared> parsed) const { parsed_ = std::move(parsed); }

 private:
  friend class MessageParts;
  void noteNewBody(BodyType type) {
    type_ = type;
    framing_ = 0;
    if (verbatim_) verbatim_ = {};
    if (parsed_) parsed_ = {};
  }
  const Headers& decodeHeaders() const;
  const Entries& decodeProperties() const;

  Ref<Section<Headers>> headers_;
  Ref<Section<Entries>> properties_;
  Bytes body_;
  // The body's sections as they came, when `body_` and `framing_` could not rebuild them.
  Ref<Shared> verbatim_;
  mutable Ref<Shared> parsed_;
  BodyType type_ = BodyType::kText;
  // How AMQP carried the body (see body_form.h); 0 is the usual way for its type.
  uint8_t framing_ = 0;
};

}  // namespace millrace
