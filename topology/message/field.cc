#include "topology/message/field.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "topology/base/escape.h"
#include "topology/base/text.h"

namespace millrace {

// Its `data()` is null for a header that is unset.
using Text = std::string_view;

struct Field::Header {
  std::string_view name;
  Text (*get)(const Message& message, std::string& scratch);
  // Null for one that can't be set. An error says what was expected.
  Result<> (*set)(Message& message, const Value& value) = nullptr;
};

namespace {

Text numberText(int64_t number, std::string& scratch) {
  return Value::integer(number).text(scratch);
}

template <Bytes Headers::* Member>
Text getText(const Message& message, std::string& /*scratch*/) {
  return message.headers().*Member;
}

template <Bytes Headers::* Member>
Text getTextOrEmpty(const Message& message, std::string& scratch) {
  const Text text = getText<Member>(message, scratch);
  return text.empty() ? "" : text;
}

template <Bytes Headers::* Member>
Result<> setText(Message& message, const Value& value) {
  std::string scratch;
  message.editHeaders().*Member = value.kind() == Value::Kind::kString ? value.asBytes()
                                  : value.kind() == Value::Kind::kNull
                                      ? Bytes()
                                      : Bytes::copy(value.text(scratch));
  return {};
}

template <auto Member>
Text getNumber(const Message& message, std::string& scratch) {
  return numberText(message.headers().*Member, scratch);
}

template <auto Member, int64_t Least, int64_t Most>
Result<> setNumber(Message& message, const Value& value) {
  std::string scratch;
  const auto number = parseNumber<int64_t>(trim(value.text(scratch)));
  if (!number || *number < Least || *number > Most) {
    if (Most == INT64_MAX) return Error{"a time in milliseconds since 1970"};
    return Error{fmt::format("a whole number from {} to {}", Least, Most)};
  }
  message.editHeaders().*Member = *number;
  return {};
}

Text getDeliveryMode(const Message& message, std::string& /*scratch*/) {
  return message.headers().persistent ? "2" : "1";
}

Result<> setDeliveryMode(Message& message, const Value& value) {
  std::string scratch;
  const std::string_view mode = trim(value.text(scratch));
  const bool persistent = mode == "2" || sameKey(mode, "persistent");
  if (!persistent && mode != "1" && !sameKey(mode, "non_persistent")) {
    return Error{"1 (non-persistent) or 2 (persistent)"};
  }
  message.editHeaders().persistent = persistent;
  return {};
}

Text getFamily(const Message& message, std::string& /*scratch*/) {
  constexpr std::array<std::string_view, 6> kFamilies{"jms_text",   "jms_bytes",  "jms_map",
                                                      "jms_stream", "jms_object", "jms_none"};
  return kFamilies.at(static_cast<size_t>(message.type()));
}

Text getDate(const Message& message, std::string& scratch) {
  const int64_t milliseconds = std::max<int64_t>(message.headers().timestamp, 0);
  const time_t seconds = milliseconds / 1000;
  tm local{};
  if (!localtime_r(&seconds, &local)) return {};
  scratch = fmt::format("{}/{:02}/{:02}.{:02}:{:02}:{:02}.{:03}.{}", local.tm_year + 1900,
                        local.tm_mon + 1, local.tm_mday, local.tm_hour, local.tm_min, local.tm_sec,
                        milliseconds % 1000, local.tm_zone);
  return scratch;
}

Text getAge(const Message& message, std::string& scratch) {
  return numberText(epochMilliseconds() - std::max<int64_t>(message.headers().timestamp, 0),
                    scratch);
}

Text getDeliveryCount(const Message& message, std::string& scratch) {
  return numberText(int64_t{message.headers().redeliveries} + 1, scratch);
}

Text getRedelivered(const Message& message, std::string& /*scratch*/) {
  return message.headers().redeliveries > 0 ? "true" : "false";
}

template <Bytes Headers::* Member>
constexpr Field::Header textHeader(std::string_view name) {
  return {name, getText<Member>, setText<Member>};
}

template <auto Member, int64_t Least = 0, int64_t Most = INT64_MAX>
constexpr Field::Header numberHeader(std::string_view name) {
  return {name, getNumber<Member>, setNumber<Member, Least, Most>};
}

constexpr auto kHeaders = std::to_array<Field::Header>({
    textHeader<&Headers::type>("JMSType"),
    textHeader<&Headers::correlationId>("JMSCorrelationID"),
    textHeader<&Headers::messageId>("JMSMessageID"),
    textHeader<&Headers::groupId>("JMSXGroupID"),
    numberHeader<&Headers::priority, 0, 9>("JMSPriority"),
    numberHeader<&Headers::timestamp>("JMSTimestamp"),
    numberHeader<&Headers::expiration>("JMSExpiration"),
    numberHeader<&Headers::deliveryTime>("JMSDeliveryTime"),
    numberHeader<&Headers::groupSequence, INT32_MIN, INT32_MAX>("JMSXGroupSeq"),
    {"JMSDeliveryMode", getDeliveryMode, setDeliveryMode},
    {"JMSReplyTo", getTextOrEmpty<&Headers::replyTo>, setText<&Headers::replyTo>},
    {"JMSDestination", getTextOrEmpty<&Headers::destination>},
    {"JMSXUserID", getText<&Headers::userId>},
    {"JMSXDeliveryCount", getDeliveryCount},
    {"JMSRedelivered", getRedelivered},
    {"JMSFamily", getFamily},
    {"JMSDate", getDate},
    {"JMSAge", getAge},
});

// JMS keeps every name that starts with its own for itself.
constexpr Field::Header kReserved{"", [](const Message&, std::string&) { return Text(); }};

}  // namespace

Field::Field(std::string_view name) : name_(Bytes::copy(name)), isBody_(name == "body") {
  if (!name.starts_with("JMS")) return;
  const auto* found = std::ranges::find(kHeaders, name, &Header::name);
  header_ = found == kHeaders.end() ? &kReserved : found;
}

Text Field::headerText(const Message& message, std::string& scratch) const {
  return header_->get(message, scratch);
}

Result<> Field::checkSettable() const {
  if (!header_ || header_->set) return {};
  std::vector<std::string> settable;
  for (const Header& header : kHeaders) {
    if (header.set) settable.emplace_back(header.name);
  }
  if (header_ != &kReserved) return Error{fmt::format("{} can't be set", name_.view())};
  return Error{
      fmt::format("{} is not a JMS header; {}", name_.view(), suggestion(name_, settable))};
}

Result<> Field::set(Message& message, Value value) const {
  if (!header_) {
    message.setProperty(name_, std::move(value));
    return {};
  }
  if (!header_->set) return checkSettable();
  const Result<> done = header_->set(message, value);
  if (done) return {};
  std::string scratch;
  return Error{fmt::format("{}: expected {}, got \"{}\"", name_.view(), done.error().message,
                           excerpt(value.text(scratch), 40))};
}

std::string_view encodedBodyText(const Message& message, std::string& scratch) {
  if (message.type() == BodyType::kStream) {
    return message.body().empty() ? "" : Value::other(message.body()).text(scratch);
  }
  scratch.clear();
  const Result<Entries> entries = message.map();
  if (!entries) return scratch;
  std::string valueScratch;
  for (const Entry& entry : *entries) {
    scratch += '<';
    appendXmlEscaped(scratch, entry.name);
    scratch += '>';
    appendXmlEscaped(scratch, entry.value.text(valueScratch));
    scratch += "</";
    appendXmlEscaped(scratch, entry.name);
    scratch += ">\n";
  }
  return scratch;
}

}  // namespace millrace
