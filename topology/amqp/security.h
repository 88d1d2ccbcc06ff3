#pragma once

#include <proton/types.h>

#include "topology/amqp/connection_settings.h"

namespace millrace::amqp {

// Sets up TLS and SASL on a connection that has not begun.
Result<> secure(pn_connection_t* connection, pn_transport_t* transport,
                const ConnectionSettings& settings, const BrokerUrl& url);

}  // namespace millrace::amqp
