#include "topology/amqp/client.h"

namespace millrace::amqp {

Client::Client(EventLoop& loop, ConnectionSettings settings, std::string container, Health health)
    : health_(std::move(health)),
      connection_(loop, std::move(settings), std::move(container),
                  {[this] { onUp(); }, [this](const Fault& fault) { handleDown(fault); }}) {}

void Client::handleDown(const Fault& fault) {
  ready_ = false;
  management_.reset();
  onDown(fault);
  if (connection_.isClosing()) return;
  if (hasWorked_ || !fault.isRefusal()) return reportTrouble(fault.text);
  connection_.close();
  health_.onRefused(fault);
}

void Client::becomeReady() {
  ready_ = hasWorked_ = true;
  reportTrouble({});
}

void Client::reportTrouble(const std::string& reason) {
  if (reason.empty() && trouble_.empty()) return;
  trouble_ = reason;
  health_.onTrouble(trouble_);
}

RabbitManagement& Client::management() {
  if (!management_) management_ = std::make_unique<RabbitManagement>(connection_);
  return *management_;
}

bool Client::canMake(const Destination& destination) const {
  return connection_.dialect() == Dialect::kRabbitMq &&
         destination.address(Dialect::kRabbitMq).starts_with("/queues/");
}

RabbitManagement::Done Client::then(std::function<void()> next) {
  return [this, next = std::move(next)](const Result<>& result) {
    result ? next() : connection_.fail({kPreconditionFailed, result.error().message, true});
  };
}

}  // namespace millrace::amqp
