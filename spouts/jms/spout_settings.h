#pragma once

#include "spouts/jms/ledger.h"
#include "topology/amqp/consumer.h"

namespace millrace {

class JmsProvider;

// The keys of the `jms` spout, but for those of its tuple producer.
class JmsSpoutSettings {
 public:
  amqp::ConnectionSettings connection;
  amqp::Source source{.durable = true};
  Ledger::Settings ledger;
  std::string deadLetter;
  uint32_t maxDeliveries = 7;
  // Unset, it is true for a queue or a shared subscription.
  std::optional<bool> distributed;

  void describe(Keys& keys);
  // A provider, if there is one, stands in for the keys that name the broker and the destination.
  void check(const Given& given, const JmsProvider* provider);
  bool isDistributed() const;

 private:
  void checkSubscription(const Given& given);

  std::string queue_;
  std::string topic_;
};

}  // namespace millrace
