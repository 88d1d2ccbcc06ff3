#pragma once

#include "topology/message/amqp_sections.h"
#include "topology/message/body_form.h"

namespace millrace::amqp {

// A body as MessageParts::assemble takes it.
struct ReadBody {
  Bytes bytes;
  BodyForm form;
};

// Works out the JMS type of a body. What the sections hold counts for more than what is `claimed`.
ReadBody readBody(const Sections& sections, const Bytes& wire, std::optional<BodyType> claimed,
                  std::string_view contentType);

}  // namespace millrace::amqp
