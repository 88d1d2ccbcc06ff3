#pragma once

#include "topology/amqp/connection_settings.h"
#include "topology/amqp/destination.h"
#include "topology/api/classes.h"

namespace millrace {

// Tells a JmsSpout where to read, in place of the keys of a topology file.
class JmsProvider {
 public:
  static constexpr std::string_view kKindName = "JmsProvider";
  virtual ~JmsProvider() = default;
  virtual amqp::ConnectionSettings connectionFactory() const = 0;
  virtual amqp::Destination destination() const = 0;
};

// At namespace scope: `const JmsProviderRegistration<Orders> kOrders("com.example.Orders");`
template <class T>
using JmsProviderRegistration = ClassRegistration<JmsProvider, T>;

}  // namespace millrace
