#include "spouts/jms/spout_settings.h"

#include <algorithm>

#include "spouts/jms/jms_provider.h"

namespace millrace {
namespace {

std::string defaultDeadLetter(const amqp::Destination& source) {
  std::string name = source.name;
  // On Artemis, `address::queue.dead` would take a share of the address's messages.
  if (const size_t colons = name.find("::"); colons != std::string::npos) name.erase(0, colons + 2);
  const auto isWildcard = [](char c) { return c == '*' || c == '#' || c == '>'; };
  if (source.isTopic()) std::ranges::replace_if(name, isWildcard, '_');
  return name + ".dead";
}

}  // namespace

void JmsSpoutSettings::describe(Keys& keys) {
  keys.optional("queue", queue_, "The queue to read. Give this or `topic`.");
  keys.optional("topic", topic_, "The topic to subscribe to.");
  keys.optional("acknowledge", ledger.mode, "When the broker is told that a message is done.")
      .alias("jmsAcknowledgeMode");
  keys.optional("batchSize", ledger.batchSize,
                "How many finished messages make a batch worth settling, under "
                "DUPS_OK_ACKNOWLEDGE and SESSION_TRANSACTED.");
  ledger.retry.describe(keys);
  keys.optional("deadLetter", deadLetter,
                "The queue for messages that can't be processed. The default is the name of the "
                "queue or topic, plus `.dead`.");
  keys.optional("maxDeliveries", maxDeliveries,
                "A message that the broker has already delivered this often is taken to kill "
                "workers, and is dead-lettered. Keep it below the broker's own limit.");
  keys.optional("selector", source.selector, "A JMS selector, which the broker applies.");
  keys.optional("create", source.create, "Makes the queue on RabbitMQ if it is missing.");
  keys.optional("distributed", distributed,
                "False runs one task in the whole cluster. The default is true for a queue or a "
                "shared subscription.");
  keys.optional("durable", source.durable,
                "Whether the topic's messages are kept while the topology is not running.");
  keys.optional("shared", source.shared,
                "Whether several tasks share the subscription. `distributed: true` implies it.");
  keys.optional("subscription", source.subscription,
                "The subscription's name. The default is `TOPOLOGY.SPOUT`.");
  keys.optional("clientId", source.clientId,
                "The JMS client id that owns the subscription. The default is its name, or none "
                "if it is shared.");
  connection.describe(keys);
}

void JmsSpoutSettings::check(const Given& given, const JmsProvider* provider) {
  if (provider) {
    connection = provider->connectionFactory();
    source.destination = provider->destination();
  } else if (queue_.empty() == topic_.empty()) {
    given.error("topic", "give either `queue` or `topic`");
  } else {
    source.destination = queue_.empty() ? amqp::Destination{topic_, DestinationKind::kTopic}
                                        : amqp::Destination{queue_};
  }
  connection.check(given);
  ledger.retry.check(given);
  checkSubscription(given);
  if (ledger.batchSize == 0) given.error("batchSize", "must be at least 1");
  if (maxDeliveries < 2) given.error("maxDeliveries", "must be at least 2");
  if (deadLetter.empty()) deadLetter = defaultDeadLetter(source.destination);
  if (!source.destination.isTopic() && deadLetter == source.destination.name) {
    given.error("deadLetter", "must differ from `queue`, or a bad message would go round for ever");
  }
  source.transacted = ledger.mode == AcknowledgeMode::kSessionTransacted;
}

void JmsSpoutSettings::checkSubscription(const Given& given) {
  if (!source.destination.isTopic()) {
    for (const char* key : {"durable", "shared", "subscription", "clientId"}) {
      if (given.has(key)) given.error(key, "is only for a `topic`; remove it");
    }
  } else if (distributed.value_or(false)) {
    if (given.has("shared") && !source.shared) {
      given.error("shared", "each task would get every message; remove this or `distributed`");
    }
    source.shared = true;
  }
}

bool JmsSpoutSettings::isDistributed() const {
  return distributed.value_or(!source.destination.isTopic() || source.shared);
}

}  // namespace millrace
