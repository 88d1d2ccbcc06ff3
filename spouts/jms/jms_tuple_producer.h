#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/mq_header.h"
#include "topology/api/classes.h"
#include "topology/message/message.h"

namespace millrace {

// Turns what a JmsSpout receives into what it emits. A tuple is a message, whose fields are its
// properties. It is called again for each retry, on the spout's thread.
class JmsTupleProducer {
 public:
  static constexpr std::string_view kKindName = "JmsTupleProducer";
  virtual ~JmsTupleProducer() = default;
  // On an error the received message is dead-lettered, with that reason.
  virtual Result<Message> toTuple(Message received) = 0;
  // The properties that it sets.
  virtual std::vector<std::string> declareOutputFields() const { return {}; }
};

// At namespace scope: `const JmsTupleProducerRegistration<Length> kLength("com.example.Length");`
template <class T>
using JmsTupleProducerRegistration = ClassRegistration<JmsTupleProducer, T>;

// The keys that choose a producer.
struct ProducerSettings {
  enum class Kind { kMessage, kJson, kXml, kMqHeader, kRegistered };

  std::string name = "message";
  Setting argument;
  NamedValues<Setting> fields;
  NamedValues<std::string> namespaces;
  MqHeaderProducer mqHeader;

  void describe(Keys& keys);
  // Null for the whole message, as it is.
  std::shared_ptr<JmsTupleProducer> make(const Given& given) const;
};

}  // namespace millrace
