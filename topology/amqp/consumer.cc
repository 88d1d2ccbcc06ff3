#include "topology/amqp/consumer.h"

#include <fmt/core.h>
#include <proton/engine.h>

#include "topology/amqp/proton_data.h"
#include "topology/message/amqp_message.h"
#include "topology/message/amqp_values.h"
#include "topology/message/amqp_writer.h"

namespace millrace::amqp {
namespace {

using QueueKind = RabbitManagement::QueueKind;

// Under an alarm RabbitMQ takes no request, and reading a subscription may be what ends the alarm.
constexpr Duration kLongestWaitToBind = std::chrono::seconds(2);
constexpr uint64_t kSelectorFilter = 0x0000468C00000004;
constexpr std::string_view kNoSelectors =
    "it does not apply JMS selectors, and would deliver every message";
constexpr std::string_view kNoTransactions =
    "it has no transactions, which SESSION_TRANSACTED needs";

void putSelector(pn_terminus_t* terminus, const std::string& selector) {
  std::string encoded;
  Writer writer(encoded);
  const size_t map = writer.open(kMap8);
  writer.variable(kSymbol8, "jms-selector");
  writer.code(kDescribed);
  writer.fixed(kUlong, kSelectorFilter);
  writer.variable(kString8, selector);
  writer.close(map, 2);
  putEncoded(pn_terminus_filter(terminus), encoded);
}

// By its descriptor, since a broker may answer under a key of its own.
bool hasSelector(pn_terminus_t* terminus) {
  const std::string encoded = encodedFrom(pn_terminus_filter(terminus));
  Reader entries(Reader(encoded).nextOrNull().content);
  for (Item key, filter; entries.next(key) && entries.next(filter);) {
    const Item descriptor = Reader(filter.content).nextOrNull();
    if (descriptor.isUlong() ? descriptor.bits() == kSelectorFilter
                             : descriptor.content == "apache.org:selector-filter:string") {
      return true;
    }
  }
  return false;
}

}  // namespace

bool isWornOut(const Message& message) {
  // This leaves room for the crashes that `maxDeliveries` allows.
  constexpr int64_t kMostReturns = 10;
  const Bytes& encoded = message.headers().annotations;
  const Entries annotations = readEntries(Reader(encoded).nextOrNull(), encoded);
  const Value* returns = findEntry(annotations, "x-delivery-count");
  return returns != nullptr && returns->asInteger() >= kMostReturns;
}

Consumer::Consumer(EventLoop& loop, ConnectionSettings settings, Source source, Handler handler,
                   Health health)
    : Client(loop, std::move(settings),
             source.clientId.empty() ? uniqueName("millrace") : source.clientId, std::move(health)),
      source_(std::move(source)),
      handler_(std::move(handler)),
      bindingIsLate_(loop.timer([this] {
        if (connection().isUp()) attach({source_.subscription});
      })) {}

Result<Message> Consumer::decode(const Bytes& wire) const {
  Result<Message> message = decodeMessage(wire, connection().dialect() == Dialect::kRabbitMq);
  if (!message) return Error{"not a valid AMQP message: " + message.error().message};
  return message;
}

void Consumer::refuse(std::string_view what) {
  connection().fail({kNotImplemented, std::string(what), true});
}

void Consumer::onUp() {
  triedToCreate_ = false;
  if (!source_.transacted) return prepareSource();
  if (connection().dialect() == Dialect::kRabbitMq) {
    return refuse(fmt::format("it is RabbitMQ, and over AMQP 1.0 {}", kNoTransactions));
  }
  transactions_ = std::make_unique<Transactions>(
      connection(), [this] { prepareSource(); }, [this] { refuse(kNoTransactions); });
}

void Consumer::prepareSource() {
  const Destination& destination = source_.destination;
  if (connection().dialect() != Dialect::kRabbitMq) return attach(destination);
  if (!source_.selector.empty()) return refuse(kNoSelectors);
  if (destination.isTopic()) return subscribeOnRabbitMq();
  if (!source_.asksDeliveryLimit) return attach(destination);
  management().limitsDeliveries(destination.name, [this](bool limits) {
    limitsDeliveries_ = limits;
    attach(source_.destination);
  });
}

// There a subscription is a queue, bound to the topic exchange.
void Consumer::subscribeOnRabbitMq() {
  const bool named = source_.durable || source_.shared;
  const Destination queue{named ? source_.subscription : uniqueName("millrace-subscription")};
  const QueueKind kind = source_.durable  ? QueueKind::kDurable
                         : source_.shared ? QueueKind::kWhileUsed
                                          : QueueKind::kExclusive;
  const auto onBound = [this, queue] {
    isBinding_ = false;
    bindingIsLate_->cancel();
    if (!receiver_) attach(queue);
  };
  isBinding_ = true;
  if (named) bindingIsLate_->start(kLongestWaitToBind);
  management().makeQueue(queue.name, kind, then([this, queue, onBound] {
                           management().bindToTopic(queue.name, source_.destination.name,
                                                    then(onBound));
                         }));
}

// A broker finds a subscription by the link's name, in the forms that JMS clients use.
std::string Consumer::linkName(const Destination& destination) const {
  if (!destination.isTopic() || (!source_.durable && !source_.shared))
    return uniqueName("consumer");
  if (!source_.shared) return source_.subscription;
  if (source_.clientId.empty()) {
    return source_.subscription + (source_.durable ? "|global" : "|global-volatile1");
  }
  return source_.subscription + (source_.durable ? "" : "|volatile1");
}

void Consumer::attach(const Destination& destination) {
  const bool shared = destination.isTopic() && source_.shared;
  if (shared && !connection().offers("SHARED-SUBS"))
    return refuse("it has no shared subscriptions");
  receiver_ = std::make_unique<Receiver>(connection(), linkName(destination),
                                         destination.address(connection().dialect()));
  pn_terminus_t* terminus = pn_link_source(receiver_->get());
  putSymbols(pn_terminus_capabilities(terminus),
             {destination.capability(), shared ? "shared" : "",
              shared && source_.clientId.empty() ? "global" : ""});
  const bool durable = destination.isTopic() && source_.durable;
  pn_terminus_set_expiry_policy(terminus, durable ? PN_EXPIRE_NEVER : PN_EXPIRE_WITH_LINK);
  if (durable) {
    pn_terminus_set_durability(terminus, PN_DELIVERIES);
    receiver_->keepTerminus();
  }
  if (durable || source_.browse) pn_terminus_set_distribution_mode(terminus, PN_DIST_MODE_COPY);
  if (!source_.selector.empty()) putSelector(terminus, source_.selector);
  receiver_->onAttached = [this] { onAttached(); };
  receiver_->onEnded = [this](const Fault& fault) { onEnded(fault); };
  receiver_->onMessage = handler_.onMessage;
  receiver_->open();
}

void Consumer::onAttached() {
  if (!source_.selector.empty() && !hasSelector(pn_link_remote_source(receiver_->get()))) {
    return refuse(kNoSelectors);
  }
  becomeReady();
}

void Consumer::onEnded(Fault fault) {
  // The subscription is new, and must wait to be made.
  if (fault.condition == kNotFound && isBinding_ && !isReady()) return receiver_.reset();
  const Destination& destination = source_.destination;
  if (fault.condition == kNotFound && source_.create && !isReady() && canMake(destination) &&
      !std::exchange(triedToCreate_, true)) {
    receiver_.reset();
    management().makeQueue(destination.name, QueueKind::kDurable,
                           then([this] { attach(source_.destination); }));
    return;
  }
  if (!source_.selector.empty() && !isReady())
    fault.text += "; the selector is " + source_.selector;
  connection().fail(about(destination, std::move(fault)));
}

void Consumer::onDown(const Fault& /*fault*/) {
  isBinding_ = false;
  bindingIsLate_->cancel();
  receiver_.reset();
  transactions_.reset();
  handler_.onLost();
}

void Consumer::flush() {
  Client::flush();
  if (isReady()) receiver_->afterFlush();
}

void Consumer::close() {
  receiver_.reset();
  transactions_.reset();
  Client::close();
}

int Consumer::credit() const {
  return pn_link_remote_credit(receiver_->get());
}

void Consumer::accept(Delivery delivery) {
  receiver_->settle(delivery, PN_ACCEPTED);
}

void Consumer::release(Delivery delivery) {
  receiver_->settle(delivery, PN_RELEASED);
}

bool Consumer::asksAgain(Delivery delivery, const Bytes& wire, TimePoint now) {
  if (connection().dialect() != Dialect::kArtemis || !secondLook_.isDue(wire, now)) return false;
  release(delivery);
  return true;
}

}  // namespace millrace::amqp
