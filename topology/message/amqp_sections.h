#pragma once

#include "topology/base/result.h"
#include "topology/message/amqp_reader.h"

namespace millrace::amqp {

// Where each section of an encoded message lies. One that is absent is a null.
struct Sections {
  Item header;
  Item annotations;
  Item properties;
  Item applicationProperties;
  // The first body section.
  Item body;
  SectionCode bodyCode = kFooterSection;
  uint32_t bodyCount = 0;
  bool hasFooter = false;
  // All that follows the header.
  std::string_view afterHeader;
  // The body sections and the footer.
  std::string_view tail;
};

// Fails unless every section is well formed, of its own type and in its place.
Result<> splitSections(std::string_view wire, Sections& sections);

// Reads the section at the start of `rest` and steps past it.
bool nextSection(std::string_view& rest, SectionCode& code, Item& content);

}  // namespace millrace::amqp
