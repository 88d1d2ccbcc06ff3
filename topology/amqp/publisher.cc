// Publisher's messages: sending them, and what follows each outcome.
#include "topology/amqp/publisher.h"

#include <fmt/core.h>
#include <proton/engine.h>

#include <algorithm>

#include "topology/amqp/proton_data.h"
#include "topology/message/amqp_message.h"

namespace millrace::amqp {
namespace {

using namespace std::chrono_literals;

// Enough to keep a broker busy while it syncs its disk.
constexpr size_t kMostUnsettled = 2048;
constexpr size_t kMostUnsettledBytes = size_t{4} << 20;
constexpr Duration kTick = 100ms;
constexpr uint32_t kMostDoublings = 4;

}  // namespace

std::string_view Publisher::obstacle() const {
  if (!trouble().empty()) return trouble();
  if (!isReady()) return "connecting to the broker";
  if (slow_ || unsettled() >= kMostUnsettled || bytes_ >= kMostUnsettledBytes) {
    return "waiting for the broker";
  }
  return {};
}

void Publisher::enqueue(Route& route, Parcel parcel, uint64_t token) {
  parcel.message.setParsed({});
  bytes_ += parcel.message.body().size();
  route.progressed |= route.isIdle();
  route.waiting.push_back(outgoing_.add({std::move(parcel), token, ++sequence_, &route}));
  hasNew_ = true;
  if (!std::exchange(ticking_, true)) ticker_->start(kTick);
}

void Publisher::flush() {
  do {
    if (std::exchange(hasNew_, false) && isReady()) {
      for (auto& [destination, route] : routes_) sendWaiting(route);
      attachNext();
    }
    Client::flush();
  } while (hasNew_ && isReady());
}

void Publisher::sendWaiting(Route& route) {
  if (!route.sender || !route.sender->isAttached() || route.pausedUntil) return;
  if (route.stale) {
    if (route.unconfirmed == 0) route.sender.reset();
    return;
  }
  while (!route.waiting.empty() && route.sender->canSend() && !route.pausedUntil &&
         (route.singly == 0 || route.unconfirmed == 0)) {
    const uint32_t slot = route.waiting.front();
    route.waiting.pop_front();
    transmit(route, slot);
  }
}

void Publisher::transmit(Route& route, uint32_t slot) {
  const Parcel& parcel = outgoing_[slot].parcel;
  const Dialect dialect = connection().dialect();
  Envelope envelope{.kind = route.destination.kind,
                    .messageId = parcel.messageId,
                    .timestamp = parcel.timestamp,
                    .persistent = parcel.persistent,
                    .needsBody = dialect == Dialect::kRabbitMq};
  if (parcel.setsDestination) envelope.to = route.destination.name;
  if (dialect == Dialect::kArtemis) envelope.duplicateId = parcel.duplicateId;
  if (dialect == Dialect::kRabbitMq) envelope.onlyUser = connection().user();
  head_.clear();
  const std::string_view tail =
      parcel.raw ? parcel.message.body().view() : encodeMessage(parcel.message, envelope, head_);
  const uint64_t most = pn_link_remote_max_message_size(route.sender->get());
  if (const size_t size = head_.size() + tail.size(); most != 0 && size > most) {
    return refuse(slot,
                  fmt::format("{} takes messages of up to {} bytes, and this one has {}",
                              route.destination.describe(), most, size),
                  false);
  }
  route.sender->send(head_, tail, parcel.message, slot);
  outgoing_[slot].sent = true;
  ++route.unconfirmed;
}

void Publisher::onOutcome(uint32_t slot, pn_disposition_t* outcome) {
  Route& route = *outgoing_[slot].route;
  --route.unconfirmed;
  hasNew_ |= !route.waiting.empty();
  const uint64_t type = pn_disposition_type(outcome);
  const bool unheard = type == PN_RELEASED && route.destination.isTopic();
  if (type == PN_ACCEPTED || (unheard && !options_.needsSubscriber)) {
    route.progressed = true;
    if (route.singly > 0 && !route.pausedUntil) {
      --route.singly;
      route.pauses = 0;
      reportTrouble({});
    }
    return settle(slot, Status::ok());
  }
  const std::string destination = route.destination.describe();
  const Fault fault = faultOf(pn_disposition_condition(outcome), "no reason given");
  // RabbitMQ rejects with no reason when a queue is full.
  const bool full = fault.condition.empty() || fault.condition == kResourceLimit;
  const bool barred =
      &route == home_ && (fault.condition == kNotFound || fault.condition == kUnauthorized);
  if (type == PN_REJECTED && !full && !barred) {
    return refuse(slot, fmt::format("{} rejected the message: {}", destination, fault.text), true);
  }
  route.stale |= type == PN_RELEASED && canMake(route.destination);
  requeue(slot);
  if (barred) return pause(route, about(route.destination, fault).text);
  pause(route, fmt::format("{} {}", destination,
                           type == PN_REJECTED ? "is full, or takes no messages"
                           : unheard           ? "has no subscriber"
                                               : "gives messages back, as when it has been deleted "
                                                 "or nothing is bound to it"));
}

void Publisher::refuse(uint32_t slot, const std::string& reason, bool retryMayHelp) {
  if (!options_.neverGivesUp) {
    return settle(slot, retryMayHelp ? Status::fail(reason) : Status::reject(reason));
  }
  // It goes to the back, so as not to stand in the way of the others.
  outgoing_[slot].sequence = ++sequence_;
  requeue(slot);
  pause(*outgoing_[slot].route, reason);
}

void Publisher::requeue(uint32_t slot) {
  Outgoing& outgoing = outgoing_[slot];
  outgoing.sent = false;
  std::deque<uint32_t>& waiting = outgoing.route->waiting;
  const auto sequenceOf = [&](uint32_t other) { return outgoing_[other].sequence; };
  waiting.insert(std::ranges::upper_bound(waiting, outgoing.sequence, {}, sequenceOf), slot);
}

void Publisher::pause(Route& route, const std::string& reason) {
  if (route.pausedUntil) return;
  route.pausedUntil = loop_.now() + kTick * ((1 << std::min(route.pauses++, kMostDoublings)) - 1);
  route.singly = std::max<size_t>(route.singly, 1);
  reportTrouble(fmt::format("broker {}: {}", connection().url().address(), reason));
}

void Publisher::settle(uint32_t slot, const Status& status) {
  const uint64_t token = outgoing_[slot].token;
  bytes_ -= outgoing_[slot].parcel.message.body().size();
  outgoing_.release(slot);
  if (unsettled() == 0) {
    slow_ = false;
    if (isReady()) reportTrouble({});
  }
  settled_(token, status);
}

// Ends pauses, and notices a broker that neither confirms nor refuses, as under a memory alarm.
void Publisher::tick() {
  slow_ = false;
  for (auto& [destination, route] : routes_) {
    if (route.pausedUntil && *route.pausedUntil <= loop_.now()) route.pausedUntil.reset();
    slow_ |= !std::exchange(route.progressed, false) && !route.isIdle();
  }
  hasNew_ = ticking_ = unsettled() > 0;
  if (ticking_) ticker_->start(kTick);
}

}  // namespace millrace::amqp
