#pragma once

#include <string>

#include "topology/amqp/fault.h"
#include "topology/message/headers.h"

namespace millrace::amqp {

// Brokers that need to be spoken to in their own way.
enum class Dialect { kStandard, kRabbitMq, kArtemis, kActiveMqClassic };

// From the `product` that a broker announces.
Dialect dialectOf(std::string_view product);

// RabbitMQ has no topics. This exchange stands for them, with the topic as the routing key.
inline constexpr std::string_view kRabbitTopicExchange = "amq.topic";

struct Destination {
  std::string name;
  DestinationKind kind = DestinationKind::kQueue;
  // A name in the broker's own address form is used as it is. Not for one built from message data.
  bool mayBeAddress = true;

  bool isTopic() const {
    return kind == DestinationKind::kTopic || kind == DestinationKind::kTemporaryTopic;
  }
  bool isAddress(Dialect dialect) const;
  std::string address(Dialect dialect) const;
  std::string_view capability() const;
  // `queue "orders"`
  std::string describe() const;

  auto operator<=>(const Destination& other) const = default;
};

// The fault of a link, in words that name its destination.
Fault about(const Destination& destination, Fault fault);

// Its text, and for a missing queue the key of a topology file that would make it.
std::string withRemedy(const Fault& fault);

}  // namespace millrace::amqp
