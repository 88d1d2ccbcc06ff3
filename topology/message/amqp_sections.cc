#include "topology/message/amqp_sections.h"

#include <fmt/core.h>

#include <array>

#include "topology/message/amqp_values.h"

namespace millrace::amqp {
namespace {

struct SectionType {
  std::string_view name;
  std::string_view symbol;
};

// From kHeaderSection on.
constexpr auto kSectionTypes = std::to_array<SectionType>({
    {"header", "amqp:header:list"},
    {"delivery annotations", "amqp:delivery-annotations:map"},
    {"message annotations", "amqp:message-annotations:map"},
    {"properties", "amqp:properties:list"},
    {"application properties", "amqp:application-properties:map"},
    {"data", "amqp:data:binary"},
    {"sequence", "amqp:amqp-sequence:list"},
    {"value", "amqp:amqp-value:*"},
    {"footer", "amqp:footer:map"},
});

bool isOfItsType(SectionCode code, const Item& content) {
  switch (code) {
    case kValueSection: return true;
    case kDataSection: return content.isBinary();
    case kHeaderSection:
    case kPropertiesSection:
    case kSequenceSection: return content.isList();
    case kApplicationProperties: return content.isNull() || isMapOfNames(content);
    default: return content.isNull() || content.isMap();
  }
}

bool isBody(uint8_t code) {
  return code >= kDataSection && code <= kValueSection;
}

bool mayFollow(uint8_t previous, SectionCode code) {
  if (isBody(previous) && isBody(code)) return code == previous && code != kValueSection;
  return code > previous;
}

Error faultIn(SectionCode code, std::string_view fault) {
  return {fmt::format("its {} section {}", kSectionTypes.at(code - kHeaderSection).name, fault)};
}

}  // namespace

bool nextSection(std::string_view& rest, SectionCode& code, Item& content) {
  if (rest.empty() || rest.front() != kDescribed) return false;
  Reader reader(rest.substr(1));
  Item descriptor;
  if (!reader.next(descriptor) || !reader.next(content)) return false;
  uint64_t index = kSectionTypes.size();
  if (descriptor.isUlong()) {
    index = descriptor.bits() - kHeaderSection;
  } else if (descriptor.isText()) {
    index = 0;
    while (index < kSectionTypes.size() && kSectionTypes[index].symbol != descriptor.content)
      ++index;
  }
  if (index >= kSectionTypes.size()) return false;
  code = static_cast<SectionCode>(kHeaderSection + index);
  rest = reader.rest();
  return true;
}

Result<> splitSections(std::string_view wire, Sections& sections) {
  sections.afterHeader = wire;
  uint8_t previous = 0;
  for (std::string_view rest = wire; !rest.empty();) {
    const std::string_view from = rest;
    SectionCode code = kHeaderSection;
    Item content;
    if (!nextSection(rest, code, content)) {
      return Error{fmt::format("there is no whole section at byte {}", wire.size() - from.size())};
    }
    if (!mayFollow(previous, code)) return faultIn(code, "is out of place");
    if (!isOfItsType(code, content)) return faultIn(code, "holds the wrong type");
    if (!isWellFormed(content)) {
      return faultIn(code, content.isText() ? "holds text that is not UTF-8"
                                            : "is malformed, not UTF-8 or nested too deeply");
    }
    previous = code;
    if (code >= kDataSection && sections.tail.empty()) sections.tail = from;
    switch (code) {
      case kHeaderSection:
        sections.header = content;
        sections.afterHeader = rest;
        break;
      case kDeliveryAnnotations: break;
      case kMessageAnnotations: sections.annotations = content; break;
      case kPropertiesSection: sections.properties = content; break;
      case kApplicationProperties: sections.applicationProperties = content; break;
      case kFooterSection: sections.hasFooter = true; break;
      default:
        if (sections.bodyCount++ == 0) sections.body = content;
        sections.bodyCode = code;
    }
  }
  return {};
}

}  // namespace millrace::amqp
