#include "spouts/jms/jms_tuple_producer.h"

namespace millrace {

void ProducerSettings::describe(Keys& /*keys*/) {}

std::shared_ptr<JmsTupleProducer> ProducerSettings::make(const Given& /*given*/) const {
  return nullptr;
}

}  // namespace millrace
