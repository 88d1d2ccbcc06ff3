#pragma once

#include <memory>

#include "tools/broker/trial_queue.h"
#include "topology/amqp/wire.h"

namespace millrace {

// The trial broker's end of a link. Destroying it returns to its queue whatever is unsettled.
class TrialLink {
 public:
  virtual ~TrialLink() = default;
  virtual void onDelivery(pn_delivery_t* delivery) = 0;
  virtual void onFlow() {}
  // Follows the delivering of messages, in each turn.
  virtual void endTurn() = 0;
  // The client is leaving in good order. Closing, unlike detaching, ends a subscription.
  virtual void leave(bool /*closing*/) {}
};

// Answers a client's attach. Null if it is refused.
std::unique_ptr<TrialLink> attachTrialLink(pn_link_t* link, amqp::Wire& wire, TrialStore& store);

}  // namespace millrace
