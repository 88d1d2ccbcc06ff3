#include "topology/amqp/destination.h"

#include <fmt/core.h>

#include "topology/base/escape.h"
#include "topology/base/text.h"

namespace millrace::amqp {

Dialect dialectOf(std::string_view product) {
  if (product == "RabbitMQ") return Dialect::kRabbitMq;
  if (product.ends_with("artemis")) return Dialect::kArtemis;
  return product == "ActiveMQ" ? Dialect::kActiveMqClassic : Dialect::kStandard;
}

bool Destination::isAddress(Dialect dialect) const {
  if (!mayBeAddress) return false;
  if (dialect == Dialect::kRabbitMq) {
    return name.starts_with("/queues/") || name.starts_with("/exchanges/");
  }
  return dialect == Dialect::kActiveMqClassic && name.find("://") != std::string::npos;
}

std::string Destination::address(Dialect dialect) const {
  if (isAddress(dialect)) return name;
  if (dialect == Dialect::kActiveMqClassic) return (isTopic() ? "topic://" : "queue://") + name;
  if (dialect != Dialect::kRabbitMq) return name;
  std::string path = isTopic() ? fmt::format("/exchanges/{}/", kRabbitTopicExchange) : "/queues/";
  appendUrlEscaped(path, name);
  return path;
}

std::string_view Destination::capability() const {
  switch (kind) {
    case DestinationKind::kTopic: return "topic";
    case DestinationKind::kTemporaryQueue: return "temporary-queue";
    case DestinationKind::kTemporaryTopic: return "temporary-topic";
    default: return "queue";
  }
}

std::string Destination::describe() const {
  return fmt::format("{} \"{}\"", isTopic() ? "topic" : "queue", excerpt(name, 200));
}

Fault about(const Destination& destination, Fault fault) {
  fault.text = fault.condition == kNotFound ? destination.describe() + " does not exist"
                                            : destination.describe() + ": " + fault.text;
  return fault;
}

std::string withRemedy(const Fault& fault) {
  if (fault.condition != kNotFound) return fault.text;
  return fault.text + "; make it on the broker, or for RabbitMQ set `create: true`";
}

}  // namespace millrace::amqp
