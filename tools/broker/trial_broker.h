#pragma once

#include <list>

#include "tools/broker/trial_links.h"
#include "topology/amqp/broker_url.h"

namespace millrace {

// An AMQP 1.0 broker that keeps its messages in memory, and lets anyone in.
class TrialBroker {
 public:
  TrialBroker(EventLoop& loop, size_t mostBytes) : loop_(loop), store_{.mostBytes = mostBytes} {}

  // Returns the port, which the system chooses if the URL's is 0.
  Result<uint16_t> listen(const amqp::BrokerUrl& url);
  // Call it after each turn of the loop.
  void endTurn();

 private:
  struct Peer {
    std::unique_ptr<amqp::Wire> wire;
    std::map<pn_link_t*, std::unique_ptr<TrialLink>> links;
  };
  void acceptPeer();
  void onEvent(Peer& peer, pn_event_t* event);
  static void dropLinks(Peer& peer, pn_session_t* session);

  EventLoop& loop_;
  TrialStore store_;
  FileDescriptor listener_;
  std::unique_ptr<Watch> watch_;
  std::list<Peer> peers_;
};

}  // namespace millrace
