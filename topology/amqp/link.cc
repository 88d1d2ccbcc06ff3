#include "topology/amqp/link.h"

#include <proton/engine.h>

#include <cstring>

#include "topology/amqp/proton_data.h"

namespace millrace::amqp {
namespace {

// More than Proton reads between two events, since it miscounts a window that is overfull.
constexpr size_t kNarrowWindow = 4 * kFrameSize;

// The count keeps a tag unique, and the ticket saves a table.
struct Tag {
  uint32_t count;
  uint32_t ticket;
};

// A broker refuses a link by answering with no terminus, and then gives its reason in a detach.
bool isGranted(pn_link_t* link) {
  pn_terminus_t* far =
      pn_link_is_sender(link) ? pn_link_remote_target(link) : pn_link_remote_source(link);
  return pn_terminus_get_type(far) != PN_UNSPECIFIED;
}

// Freeing would settle what is unsettled with no outcome, for which RabbitMQ ends the session.
void freeIfIdle(pn_link_t* link) {
  if (pn_link_unsettled(link) == 0) pn_link_free(link);
}

}  // namespace

Link::Link(Connection& connection, pn_link_t* link)
    : onEnded([&connection](const Fault& fault) { connection.fail(fault); }),
      connection_(connection),
      link_(link) {
  pn_link_set_context(link, this);
}

Link::~Link() {
  pn_link_set_context(link_, nullptr);
  if (!connection_.isUp()) return;
  keepsTerminus_ ? pn_link_detach(link_) : pn_link_close(link_);
  if ((pn_link_state(link_) & PN_REMOTE_CLOSED) != 0) freeIfIdle(link_);
  touch();
}

void Link::open() {
  pn_link_open(link_);
  touch();
}

void Link::dispatch(pn_event_t* event) {
  pn_link_t* raw = pn_event_link(event);
  auto* link = static_cast<Link*>(pn_link_get_context(raw));
  const pn_event_type_t type = pn_event_type(event);
  if (!link) {
    if (type == PN_LINK_REMOTE_CLOSE) freeIfIdle(raw);
  } else if (type == PN_DELIVERY) {
    link->onDelivery(pn_event_delivery(event));
  } else if (type == PN_LINK_FLOW) {
    if (link->attached_) link->onFlowEvent();
  } else if (type == PN_LINK_REMOTE_OPEN) {
    link->attached_ = isGranted(raw);
    if (link->attached_) link->onAttached();
  } else {
    link->attached_ = false;
    Fault fault = faultOf(pn_link_remote_condition(raw), "it closed the link");
    fault.partial = true;
    std::exchange(link->onEnded, [](const Fault&) {})(fault);
  }
}

Sender::Sender(Connection& connection, const std::string& name, const std::string& address)
    : Link(connection, pn_sender(connection.session(), name.c_str())) {
  if (!address.empty()) pn_terminus_set_address(pn_link_target(get()), address.c_str());
  pn_link_set_snd_settle_mode(get(), PN_SND_UNSETTLED);
}

bool Sender::canSend() const {
  return isAttached() && !feeder_.isBusy() && pn_link_credit(get()) > 0;
}

void Sender::send(std::string_view head, std::string_view tail, const Message& owner,
                  uint32_t ticket) {
  const Tag tag{sent_++, ticket};
  pn_delivery(get(), pn_dtag(reinterpret_cast<const char*>(&tag), sizeof tag));
  feeder_.start(get(), head, tail, owner);
  touch();
}

void Sender::onFlowEvent() {
  feeder_.resume(get());
  onFlow();
}

void Sender::onDelivery(pn_delivery_t* delivery) {
  const uint64_t state = pn_delivery_remote_state(delivery);
  const bool decided = pn_delivery_settled(delivery) || (state != 0 && state != PN_RECEIVED);
  // Proton reports a delivery again if the broker settles it apart from giving its outcome.
  if (!decided || pn_delivery_local_state(delivery) != 0) return;
  Tag tag{};
  std::memcpy(&tag, pn_delivery_tag(delivery).start, sizeof tag);
  if (onOutcome) onOutcome(tag.ticket, pn_delivery_remote(delivery));
  if (feeder_.isBusy() && delivery == pn_link_current(get())) {
    // The broker has answered before it had the whole message.
    feeder_ = {};
    return pn_delivery_abort(delivery);
  }
  pn_delivery_update(delivery, PN_ACCEPTED);
  pn_delivery_settle(delivery);
}

Receiver::Receiver(Connection& connection, const std::string& name, const std::string& address)
    : Link(connection, pn_receiver(connection.session(), name.c_str())) {
  pn_terminus_set_address(pn_link_source(get()), address.c_str());
  pn_link_set_snd_settle_mode(get(), PN_SND_UNSETTLED);
}

void Receiver::setCredit(int credit, bool drain) {
  // The frame that this causes must not take back a window that the broker may be using.
  widenWindow();
  pn_link_set_drain(get(), drain);
  // Proton's own figure counts the messages that wait with it.
  pn_link_flow(get(), credit + pn_link_queued(get()) - pn_link_credit(get()));
  touch();
}

void Receiver::pause(bool paused) {
  if (std::exchange(paused_, paused) && !paused) {
    widenWindow();
    onDelivery(nullptr);
    touch();
  }
}

// Only bytes that are left with Proton close the window, and they swell its buffers for good. So
// the window is narrowed first, and all that can come under the wide one is still taken.
void Receiver::afterFlush() {
  if (!paused_ || underway_) return;
  pn_session_set_incoming_capacity(pn_link_session(get()), kNarrowWindow);
  underway_ = kSessionWindow;
}

void Receiver::widenWindow() {
  underway_.reset();
  pn_session_set_incoming_capacity(pn_link_session(get()), kSessionWindow);
}

void Receiver::settle(pn_delivery_t* delivery, uint64_t outcome) {
  pn_delivery_update(delivery, outcome);
  pn_delivery_settle(delivery);
  touch();
}

void Receiver::onDelivery(pn_delivery_t* /*delivery*/) {
  if (underway_) {
    if (*underway_ == 0) return;
    *underway_ -= std::min(*underway_, pn_session_incoming_bytes(pn_link_session(get())));
  }
  for (Bytes wire; pn_delivery_t* whole = assembler_.next(get(), wire);) {
    onMessage(whole, std::move(wire));
  }
  // What was on its way when the credit was lowered overdraws it, and Proton would tell the broker
  // of that debt as an unsigned number.
  if (pn_link_remote_credit(get()) < 0) setCredit(0);
}

}  // namespace millrace::amqp
