#pragma once

#include <proton/types.h>

namespace millrace {

// Lets a client in with any name and password, or none, so that a topology written for a real
// broker runs as it is. Proton's own server knows no PLAIN.
void admitAnyone(pn_transport_t* transport);

}  // namespace millrace
