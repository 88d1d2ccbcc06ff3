#include "tools/broker/trial_broker.h"

#include <netinet/in.h>
#include <proton/engine.h>

#include <cstring>

#include "tools/broker/open_sasl.h"
#include "topology/amqp/dialer.h"
#include "topology/amqp/proton_data.h"

namespace millrace {

Result<uint16_t> TrialBroker::listen(const amqp::BrokerUrl& url) {
  const auto addresses = amqp::lookUp(url);
  if (!addresses) return addresses.error();
  const amqp::SocketAddress& address = addresses->front();
  listener_ = address.openSocket();
  const int on = 1;
  setsockopt(listener_.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  // The port is in the same place for IPv4.
  sockaddr_in6 bound{};
  socklen_t size = sizeof bound;
  if (bind(listener_.get(), address.get(), address.size) != 0 ||
      ::listen(listener_.get(), SOMAXCONN) != 0 ||
      getsockname(listener_.get(), reinterpret_cast<sockaddr*>(&bound), &size) != 0) {
    return Error{strerror(errno)};
  }
  watch_ = loop_.watch(listener_.get(), [this](bool, bool) { acceptPeer(); });
  return ntohs(bound.sin6_port);
}

void TrialBroker::acceptPeer() {
  FileDescriptor socket(accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (!socket) {
    // With no descriptor to spare it would spin, so it waits for a peer to leave.
    if (errno == EMFILE) watch_->want(false, false);
    return;
  }
  const auto peer = peers_.emplace(peers_.end());
  peer->wire = std::make_unique<amqp::Wire>(
      loop_, std::move(socket),
      amqp::Wire::Handler{[this, peer](pn_event_t* event) { onEvent(*peer, event); },
                          [this, peer] {
                            watch_->want(true, false);
                            peers_.erase(peer);
                          }});
  pn_transport_set_server(peer->wire->transport());
  admitAnyone(peer->wire->transport());
}

void TrialBroker::dropLinks(Peer& peer, pn_session_t* session) {
  std::erase_if(peer.links, [&](const auto& entry) {
    if (session && pn_link_session(entry.first) != session) return false;
    entry.second->leave(false);
    return true;
  });
}

void TrialBroker::onEvent(Peer& peer, pn_event_t* event) {
  pn_connection_t* connection = peer.wire->connection();
  pn_link_t* link = pn_event_link(event);
  switch (const pn_event_type_t type = pn_event_type(event)) {
    case PN_CONNECTION_REMOTE_OPEN:
      pn_connection_set_container(connection, "millrace-trial-broker");
      pn_data_fill(pn_connection_properties(connection), "{sS}", "product",
                   "Millrace trial broker");
      amqp::putSymbols(pn_connection_offered_capabilities(connection), {"SHARED-SUBS"});
      pn_connection_open(connection);
      break;
    case PN_SESSION_REMOTE_OPEN: pn_session_open(pn_event_session(event)); break;
    case PN_LINK_REMOTE_OPEN:
      if (auto attached = attachTrialLink(link, *peer.wire, store_)) {
        peer.links[link] = std::move(attached);
      }
      break;
    case PN_DELIVERY:
    case PN_LINK_FLOW:
      if (const auto found = peer.links.find(link); found != peer.links.end()) {
        type == PN_DELIVERY ? found->second->onDelivery(pn_event_delivery(event))
                            : found->second->onFlow();
      }
      break;
    case PN_LINK_REMOTE_DETACH:
    case PN_LINK_REMOTE_CLOSE:
      if (const auto entry = peer.links.extract(link)) {
        entry.mapped()->leave(type == PN_LINK_REMOTE_CLOSE);
      }
      type == PN_LINK_REMOTE_CLOSE ? pn_link_close(link) : pn_link_detach(link);
      if (pn_link_unsettled(link) == 0) pn_link_free(link);
      break;
    case PN_SESSION_REMOTE_CLOSE:
      dropLinks(peer, pn_event_session(event));
      pn_session_close(pn_event_session(event));
      break;
    case PN_CONNECTION_REMOTE_CLOSE:
      dropLinks(peer, nullptr);
      pn_connection_close(connection);
      break;
    case PN_TRANSPORT_TAIL_CLOSED: peer.links.clear(); break;
    default: break;
  }
}

void TrialBroker::endTurn() {
  store_.deliver();
  for (Peer& peer : peers_) {
    // Writing may finish a large message, which a drain has been waiting for.
    peer.wire->flush();
    for (auto& [raw, link] : peer.links) link->endTurn();
    peer.wire->flush();
  }
}

}  // namespace millrace
