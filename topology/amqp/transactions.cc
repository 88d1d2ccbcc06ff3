#include "topology/amqp/transactions.h"

#include <proton/engine.h>

#include "topology/amqp/proton_data.h"
#include "topology/message/amqp_writer.h"

namespace millrace::amqp {
namespace {

constexpr uint8_t kDeclare = 0x31;
constexpr uint8_t kDischarge = 0x32;
constexpr uint8_t kDeclared = 0x33;
constexpr uint8_t kTransactionalState = 0x34;

}  // namespace

Transactions::Transactions(Connection& connection, std::function<void()> onReady,
                           std::function<void()> onUnsupported)
    : connection_(connection), coordinator_(connection, uniqueName("transactions"), "") {
  pn_terminus_t* target = pn_link_target(coordinator_.get());
  pn_terminus_set_type(target, PN_COORDINATOR);
  putSymbols(pn_terminus_capabilities(target), {"amqp:local-transactions"});
  coordinator_.onAttached = std::move(onReady);
  coordinator_.onEnded = [this, onUnsupported = std::move(onUnsupported)](const Fault& fault) {
    receiver_ ? connection_.fail(fault) : onUnsupported();
  };
  coordinator_.onFlow = [this] { sendRequest(); };
  coordinator_.onOutcome = [this](uint32_t /*ticket*/, pn_disposition_t* outcome) {
    onOutcome(outcome);
  };
  coordinator_.open();
}

void Transactions::commit(Receiver& receiver, std::vector<pn_delivery_t*> batch,
                          std::function<void()> done) {
  receiver_ = &receiver;
  batch_ = std::move(batch);
  done_ = std::move(done);
  Writer writer(request_);
  writer.descriptor(kValueSection);
  writer.descriptor(kDeclare);
  writer.code(kList0);
  sendRequest();
}

void Transactions::sendRequest() {
  if (request_.empty() || !coordinator_.canSend()) return;
  coordinator_.send(std::exchange(request_, {}));
}

void Transactions::onOutcome(pn_disposition_t* outcome) {
  if (pn_disposition_type(outcome) == kDeclared) {
    const std::string fields = encodedFrom(pn_disposition_data(outcome));
    acceptAndDischarge(Reader(Reader(fields).nextOrNull().content).nextOrNull().encoded);
  } else if (pn_disposition_type(outcome) == PN_ACCEPTED && batch_.empty()) {
    std::exchange(done_, [] {})();
  } else {
    const Fault fault = faultOf(pn_disposition_condition(outcome), "no reason given");
    connection_.fail({.text = "it did not commit a transaction: " + fault.text});
  }
}

void Transactions::acceptAndDischarge(std::string_view encodedId) {
  std::string state;
  Writer stateWriter(state);
  const size_t stateFields = stateWriter.open(kList8);
  stateWriter.raw(encodedId);
  stateWriter.descriptor(PN_ACCEPTED);
  stateWriter.code(kList0);
  stateWriter.close(stateFields, 2);
  for (pn_delivery_t* delivery : std::exchange(batch_, {})) {
    putEncoded(pn_disposition_data(pn_delivery_local(delivery)), state);
    receiver_->settle(delivery, kTransactionalState);
  }
  Writer writer(request_);
  writer.descriptor(kValueSection);
  writer.descriptor(kDischarge);
  const size_t fields = writer.open(kList8);
  writer.raw(encodedId);
  writer.code(kFalse);
  writer.close(fields, 2);
  sendRequest();
}

}  // namespace millrace::amqp
