#pragma once

#include "topology/amqp/connection_settings.h"
#include "topology/amqp/destination.h"

namespace millrace {

// Tells a JmsSpout where to read, in place of the keys of a topology file.
class JmsProvider {
 public:
  virtual ~JmsProvider() = default;
  virtual amqp::ConnectionSettings connectionFactory() const = 0;
  virtual amqp::Destination destination() const = 0;
};

}  // namespace millrace
