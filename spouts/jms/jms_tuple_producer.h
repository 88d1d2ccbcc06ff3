#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/mq_header.h"
#include "topology/config/value_types.h"
#include "topology/message/message.h"

namespace millrace {

// Turns what a JmsSpout receives into what it emits. A tuple is a message, whose fields are its
// properties. It is called again for each retry, on the spout's thread.
class JmsTupleProducer {
 public:
  virtual ~JmsTupleProducer() = default;
  // On an error the received message is dead-lettered, with that reason.
  virtual Result<Message> toTuple(Message received) = 0;
  // The properties that it sets.
  virtual std::vector<std::string> declareOutputFields() const { return {}; }
};

// The keys that choose one of the built-in producers.
struct ProducerSettings {
  enum class Kind { kMessage, kJson, kXml, kMqHeader };

  Kind kind = Kind::kMessage;
  NamedValues<Setting> fields;
  NamedValues<std::string> namespaces;
  MqHeaderProducer mqHeader;

  void describe(Keys& keys);
  // Null for the whole message, as it is.
  std::shared_ptr<JmsTupleProducer> make(const Given& given) const;
};

}  // namespace millrace
