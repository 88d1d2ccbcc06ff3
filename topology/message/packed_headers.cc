#include "topology/message/packed_headers.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace millrace {
namespace {

constexpr std::array kTexts{
    &Headers::type,           &Headers::messageId,   &Headers::correlationId,
    &Headers::destination,    &Headers::replyTo,     &Headers::groupId,
    &Headers::userId,         &Headers::contentType, &Headers::contentEncoding,
    &Headers::replyToGroupId, &Headers::annotations, &Headers::failure};

// Each text that is set follows, after its size.
struct Numbers {
  int64_t timestamp;
  int64_t expiration;
  int64_t deliveryTime;
  int32_t groupSequence;
  uint32_t redeliveries;
  uint32_t textsSet;
  uint16_t priority;
  uint8_t persistent;
  DestinationKind replyToKind;
};

template <class T>
char* put(char* to, const T& value) {
  std::memcpy(to, &value, sizeof value);
  return to + sizeof value;
}

template <class T>
bool take(std::string_view& from, T& value) {
  if (from.size() < sizeof value) return false;
  std::memcpy(&value, from.data(), sizeof value);
  from.remove_prefix(sizeof value);
  return true;
}

}  // namespace

Bytes packHeaders(const Headers& headers) {
  Numbers numbers{headers.timestamp,     headers.expiration,   headers.deliveryTime,
                  headers.groupSequence, headers.redeliveries, 0,
                  headers.priority,      headers.persistent,   headers.replyToKind};
  size_t size = sizeof numbers;
  for (size_t index = 0; index < kTexts.size(); ++index) {
    const Bytes& text = headers.*kTexts[index];
    if (!text.isSet()) continue;
    numbers.textsSet |= 1U << index;
    size += sizeof(uint32_t) + text.size();
  }
  char* to = nullptr;
  Bytes packed = Bytes::allocate(size, to);
  to = put(to, numbers);
  for (const auto member : kTexts) {
    const Bytes& text = headers.*member;
    if (!text.isSet()) continue;
    to = std::copy_n(text.data(), text.size(), put(to, static_cast<uint32_t>(text.size())));
  }
  return packed;
}

void unpackHeaders(const Bytes& packed, Headers& headers) {
  std::string_view rest = packed;
  Numbers numbers{};
  if (!take(rest, numbers)) return;
  headers.timestamp = numbers.timestamp;
  headers.expiration = numbers.expiration;
  headers.deliveryTime = numbers.deliveryTime;
  headers.groupSequence = numbers.groupSequence;
  headers.redeliveries = numbers.redeliveries;
  headers.priority = numbers.priority;
  headers.persistent = numbers.persistent != 0;
  headers.replyToKind = numbers.replyToKind;
  for (size_t index = 0; index < kTexts.size(); ++index) {
    if ((numbers.textsSet >> index & 1U) == 0) continue;
    uint32_t size = 0;
    if (!take(rest, size) || size > rest.size()) return;
    headers.*kTexts[index] = packed.slice(rest.substr(0, size));
    rest.remove_prefix(size);
  }
}

}  // namespace millrace
