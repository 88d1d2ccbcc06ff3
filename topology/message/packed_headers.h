#pragma once

#include "topology/message/headers.h"

// Headers as they travel between workers. It is not AMQP, which has no place for some of them and
// costs several times more to write.
namespace millrace {

Bytes packHeaders(const Headers& headers);
// Reads as far as `packed` makes sense. The texts are slices of it.
void unpackHeaders(const Bytes& packed, Headers& headers);

}  // namespace millrace
