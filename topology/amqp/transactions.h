#pragma once

#include <vector>

#include "topology/amqp/link.h"

namespace millrace::amqp {

// Accepts batches of deliveries, each in one AMQP transaction. A commit that fails breaks off the
// connection, so that the broker takes the whole batch back.
class Transactions {
 public:
  Transactions(Connection& connection, std::function<void()> onReady,
               std::function<void()> onUnsupported);

  // One at a time.
  void commit(Receiver& receiver, std::vector<pn_delivery_t*> batch, std::function<void()> done);

 private:
  void sendRequest();
  void onOutcome(pn_disposition_t* outcome);
  void acceptAndDischarge(std::string_view encodedId);

  Connection& connection_;
  Sender coordinator_;
  std::string request_;
  Receiver* receiver_ = nullptr;
  std::vector<pn_delivery_t*> batch_;
  std::function<void()> done_;
};

}  // namespace millrace::amqp
