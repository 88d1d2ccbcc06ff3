// Publisher's links: attaching them, and what follows their loss.
#include <proton/engine.h>

#include <algorithm>
#include <ranges>

#include "topology/amqp/proton_data.h"
#include "topology/amqp/publisher.h"

namespace millrace::amqp {
namespace {

// RabbitMQ ends a connection that has more than 256 links in a session. Some are for making queues,
// and some may be on their way out.
constexpr size_t kMostLinks = 240;

}  // namespace

Publisher::Publisher(EventLoop& loop, ConnectionSettings settings, Options options, Settled settled,
                     Health health)
    : Client(loop, std::move(settings), uniqueName("millrace"), std::move(health)),
      loop_(loop),
      options_(std::move(options)),
      settled_(std::move(settled)),
      ticker_(loop.timer([this] { tick(); })) {
  if (!options_.home) return;
  home_ = &routes_[*options_.home];
  home_->destination = *options_.home;
}

void Publisher::send(const Destination& destination, Parcel parcel, uint64_t token) {
  const auto [route, isNew] = routes_.try_emplace(destination);
  if (isNew) route->second.destination = destination;
  enqueue(route->second, std::move(parcel), token);
}

void Publisher::onUp() {
  triedToCreate_ = false;
  if (home_) return attach(*home_);
  becomeReady();
  attachNext();
}

void Publisher::attachNext() {
  if (attaching_ || !isReady()) return;
  const auto routes = std::views::values(routes_);
  const auto next = std::ranges::find_if(
      routes, [](const Route& route) { return !route.sender && !route.waiting.empty(); });
  if (next != routes.end() && makeRoomForLink()) attach(*next);
}

// Forgets idle routes while there are too many. False if all the links are in use.
bool Publisher::makeRoomForLink() {
  if (routes_.size() <= kMostLinks) return true;
  size_t links = std::ranges::count_if(std::views::values(routes_),
                                       [](const Route& route) { return route.sender != nullptr; });
  std::erase_if(routes_, [&](const auto& entry) {
    const Route& route = entry.second;
    if (&route == home_ || !route.isIdle() || (route.sender && links < kMostLinks)) return false;
    if (route.sender) --links;
    return true;
  });
  return links < kMostLinks;
}

void Publisher::attach(Route& route) {
  attaching_ = &route;
  route.stale = false;
  route.sender = std::make_unique<Sender>(connection(), uniqueName("producer"),
                                          route.destination.address(connection().dialect()));
  Sender& sender = *route.sender;
  putSymbols(pn_terminus_capabilities(pn_link_target(sender.get())),
             {route.destination.capability()});
  sender.onAttached = [this, &route] {
    attaching_ = nullptr;
    hasNew_ = true;
    if (&route != home_) return;
    triedToCreate_ = false;
    if (!isReady()) becomeReady();
  };
  sender.onFlow = [this, &route] { hasNew_ |= !route.waiting.empty() && route.sender->canSend(); };
  sender.onEnded = [this, &route](const Fault& fault) { onEnded(route, fault); };
  sender.onOutcome = [this](uint32_t slot, pn_disposition_t* outcome) { onOutcome(slot, outcome); };
  sender.open();
}

void Publisher::onEnded(Route& route, const Fault& fault) {
  const Destination& destination = route.destination;
  const bool refused = attaching_ == &route && fault.isRefusal();
  if (&route != home_ && (refused || route.isIdle())) {
    route.sender.reset();
    if (attaching_ == &route) attaching_ = nullptr;
    hasNew_ = true;
    rejectWaiting(route, about(destination, fault).text);
  } else if (refused && fault.condition == kNotFound && options_.create && canMake(destination) &&
             !std::exchange(triedToCreate_, true)) {
    route.sender.reset();
    management().makeQueue(destination.name, *options_.create, then([this] { attach(*home_); }));
  } else {
    connection().fail(about(destination, fault));
  }
}

void Publisher::rejectWaiting(Route& route, const std::string& reason) {
  for (const uint32_t slot : std::exchange(route.waiting, {})) refuse(slot, reason, false);
}

// Some brokers answer a message that they can't take by ending the link or the session. Then any
// that was unconfirmed may be the cause, and they go again one at a time to find out which.
void Publisher::onDown(const Fault& fault) {
  std::vector<uint32_t> unconfirmed;
  for (uint32_t slot = 0; slot < outgoing_.all().size(); ++slot) {
    if (outgoing_[slot].sent) unconfirmed.push_back(slot);
  }
  const bool refused = fault.partial && fault.isRefusal();
  const bool blamed = refused && fault.condition != kNotFound && !attaching_;
  for (auto& [destination, route] : routes_) {
    route.sender.reset();
    if (blamed) route.singly = std::max(route.singly, route.unconfirmed);
    route.unconfirmed = 0;
  }
  const bool culpritKnown = blamed && unconfirmed.size() == 1;
  for (const uint32_t slot : unconfirmed) {
    culpritKnown ? refuse(slot, fault.text, false) : requeue(slot);
  }
  Route* attaching = std::exchange(attaching_, nullptr);
  if (refused && attaching && attaching != home_) rejectWaiting(*attaching, fault.text);
}

}  // namespace millrace::amqp
