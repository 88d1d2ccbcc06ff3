#pragma once

#include "topology/api/tuple.h"

// Ids that are the same each time that a tuple is made again, by a retry or a redelivery.
namespace millrace::amqp {

Bytes messageIdOf(const Tuple& tuple);

// A broker drops a message whose id it has seen, so no two that are both wanted may share one. This
// differs for each sink and each way into it, and with the content, in case a producer repeats its
// ids.
Bytes duplicateIdOf(const Tuple& tuple, std::string_view sink);

}  // namespace millrace::amqp
