#include "spouts/jms/jms_spout.h"

#include <fmt/core.h>

#include "topology/amqp/dead_letter.h"
#include "topology/api/registry.h"
#include "topology/base/log.h"
#include "topology/base/thrown.h"

namespace millrace {
namespace {

const Registration<JmsSpout> kJmsSpout("jms", "Reads a queue or a topic of an AMQP 1.0 broker.");

}  // namespace

void JmsSpout::setJmsProvider(std::shared_ptr<const JmsProvider> provider) {
  provider_ = std::move(provider);
  if (provider_) settings_.source.destination = provider_->destination();
}

std::vector<std::string> JmsSpout::declareOutputFields() const {
  return producer_ ? producer_->declareOutputFields() : std::vector<std::string>();
}

std::map<std::string, std::string> JmsSpout::getComponentConfiguration() const {
  if (isDistributed()) return {};
  return {{"topology.max.task.parallelism", "1"}};
}

void JmsSpout::describe(Keys& keys) {
  settings_.describe(keys);
  keys.optional(
      "jmsProvider", providerName_,
      "A plug-in's class that names the broker and the queue or topic, in place of their keys.");
  keys.optional("jmsProviderArgument", providerArgument_, "What that class is made from.");
  producerSettings_.describe(keys);
}

void JmsSpout::prepare(const Given& given, Declaration& declaration) {
  if (given.has("jmsProvider")) {
    for (const char* key : {"url", "queue", "topic"}) {
      if (given.has(key)) given.error(key, "comes from the jmsProvider; remove one of the two");
    }
    setJmsProvider(makeClass<JmsProvider>(providerName_, given.place("jmsProvider"),
                                          providerArgument_, given.problems()));
    if (!provider_) return;
  }
  settings_.check(given, provider_.get());
  if (auto builtIn = producerSettings_.make(given)) producer_ = std::move(builtIn);
  declaration.singleton = !isDistributed();
  declaration.stream({});
}

void JmsSpout::open(SpoutCollector& collector) {
  collector_ = &collector;
  amqp::Source& source = settings_.source;
  sourceName_ = Bytes::copy(source.destination.name);
  if (source.destination.isTopic()) {
    if (source.subscription.empty()) {
      source.subscription = collector.topologyName() + "." + collector.componentId();
    }
    if (source.clientId.empty() && source.durable && !source.shared) {
      source.clientId = source.subscription;
    }
  }
  // A batch that needed all the room would stall the flow each time.
  uint32_t& batchSize = settings_.ledger.batchSize;
  batchSize = std::min<size_t>(batchSize, (collector.maxPending() + 1) / 2);
  ledger_.emplace(settings_.ledger, static_cast<Ledger::Broker&>(*this), collector.counts());
  intake_.emplace(Intake::Load{collector.maxPending(), collector.maxPendingBytes()});
  alarm_ = collector.loop().timer([this] { alarmAt_.reset(); });
  holdBack("connecting to the broker");
  consumer_ = std::make_unique<amqp::Consumer>(
      collector.loop(), settings_.connection, source,
      amqp::Consumer::Handler{
          [this](amqp::Delivery delivery, const Bytes& wire) { onMessage(delivery, wire); },
          [this] {
            ledger_->connectionLost();
            intake_->restart();
          }},
      amqp::Client::Health{
          [this](const std::string& reason) {
            troubles_.report(collector_->componentId(), reason, collector_->loop().now());
            if (!reason.empty()) holdBack(reason);
          },
          [this](const amqp::Fault& fault) { collector_->abort(amqp::withRemedy(fault)); }});
}

// Only once the source has been found, so that a mistyped name makes no queue.
void JmsSpout::openDeadLetters() {
  const std::string who = collector_->componentId() + ": dead letters";
  deadLetters_ = std::make_unique<amqp::Publisher>(
      collector_->loop(), settings_.connection,
      amqp::Publisher::Options{.home = amqp::Destination{settings_.deadLetter},
                               .create = amqp::RabbitManagement::QueueKind::kDeadLetters,
                               .neverGivesUp = true},
      [this](MessageId id, const Status& /*confirmed*/) {
        if (!closed_) ledger_->buried(id);
      },
      amqp::Client::Health{
          [this, who](const std::string& reason) {
            const bool matters = !deadLettersChecked_ || deadLetters_->unsettled() > 0;
            if (matters || reason.empty()) {
              deadLetterTroubles_.report(who, reason, collector_->loop().now());
            }
          },
          [this](const amqp::Fault& fault) {
            collector_->abort(fmt::format("the dead-letter queue \"{}\" can't be used: {}",
                                          settings_.deadLetter, fault.text));
          }});
}

void JmsSpout::holdBack(const std::string& reason) {
  heldBack_ = true;
  collector_->holdBack(reason);
}

void JmsSpout::activate() {
  active_ = true;
  ledger_->resume();
}

void JmsSpout::deactivate() {
  active_ = false;
  ledger_->pause();
}

Verdict JmsSpout::ownVerdict(MessageId id, std::string reason) {
  Verdict verdict;
  verdict.add({.outcome = Outcome::kRejected,
               .reason = std::move(reason),
               .component = collector_->componentId()});
  noteOwnFailure(verdict, recall(id));
  return verdict;
}

void JmsSpout::onMessage(amqp::Delivery delivery, const Bytes& wire) {
  Result<Message> message = consumer_->decode(wire);
  const TimePoint now = collector_->loop().now();
  if ((!message || wire.empty()) && consumer_->asksAgain(delivery, wire, now)) {
    return log::warn(collector_->componentId() + ": asking again for a message that came garbled");
  }
  const uint32_t earlier = message ? message->headers().redeliveries : 0;
  const bool spent = earlier >= settings_.maxDeliveries;
  const bool suspect = !spent && earlier >= std::min(3U, settings_.maxDeliveries / 2);
  const bool mayGoBack = suspect && !(message && amqp::isWornOut(*message));
  if (!active_ || !intake_->admit(wire.size(), mayGoBack, load(), now)) {
    if (active_) holdBack("taking messages that have come back one at a time");
    return consumer_->release(delivery);
  }
  if (message && !message->headers().destination.isSet()) {
    message->editHeaders().destination = sourceName_;
  }
  const MessageId id =
      ledger_->add(message ? std::move(*message) : amqp::undecodable(wire), delivery, wire.size());
  if (!message) {
    log::warn(fmt::format("{}: dead-lettering what is {}", collector_->componentId(),
                          message.error().message));
    ledger_->condemn(id, ownVerdict(id, message.error().message), 1);
  } else if (spent) {
    const std::string reason =
        fmt::format("delivered {} times and never finished: it may be killing the worker", earlier);
    log::warn(fmt::format("{}: dead-lettering a message {}", collector_->componentId(), reason));
    ledger_->condemn(id, ownVerdict(id, reason), earlier);
  } else if (suspect) {
    ledger_->runAlone(id);
  }
  if (intake_->isFull(load())) consumer_->pause(true);
}

Result<Message> JmsSpout::produce(Message received) {
  if (!producer_) return received;
  try {
    return producer_->toTuple(std::move(received));
  } catch (...) {
    return Error{whatWasThrown()};
  }
}

bool JmsSpout::nextTuple() {
  const TimePoint now = collector_->loop().now();
  while (const std::optional<MessageId> id = ledger_->next(now)) {
    const Result<Message> tuple = produce(ledger_->message(*id));
    // The broker must have the accept before any work is done, or it would not be at most once.
    if (settings_.ledger.mode == AcknowledgeMode::kAuto) consumer_->flush();
    if (tuple) {
      collector_->emit(kFirstStream, *tuple, *id);
      return true;
    }
    fail(*id, ownVerdict(*id, tuple.error().message));
  }
  return false;
}

void JmsSpout::ack(MessageId id) {
  if (closed_ || !ledger_->ack(id)) ++collector_->ruleCounter("verdict", "late");
}

void JmsSpout::fail(MessageId id, const Verdict& verdict) {
  const TimePoint now = collector_->loop().now();
  if (closed_ || !ledger_->fail(id, verdict, now)) {
    ++collector_->ruleCounter("verdict", "late");
    return;
  }
  wakeAt(now + Duration(1), now);
  if (settings_.ledger.mode == AcknowledgeMode::kAuto && !verdict.failures.empty()) {
    const Failure& cause = verdict.failures.front();
    log::warn(fmt::format("{}: a message failed in {}, and AUTO_ACKNOWLEDGE has no retry: {}",
                          collector_->componentId(), cause.component, cause.reason));
  }
}

void JmsSpout::commit(std::vector<Ledger::Delivery> batch) {
  consumer_->commit(std::move(batch), [this] { ledger_->committed(); });
}

void JmsSpout::bury(MessageId id, const Message& message, const Verdict& verdict,
                    uint32_t attempts) {
  deadLetters_->send(
      amqp::letterParcel(deadLetterOf(message, verdict, attempts, collector_->topologyName()),
                         settings_.source.destination),
      id);
}

void JmsSpout::updateCredit(TimePoint now) {
  consumer_->pause(active_ && intake_->isFull(load()));
  if (!active_) {
    if (consumer_->credit() > 0) consumer_->setCredit(0);
  } else if (const auto credit = intake_->newCredit(consumer_->credit(), load(), now)) {
    consumer_->setCredit(*credit);
  }
}

// A time that has passed needs no alarm: this turn has done all that it could about it.
void JmsSpout::wakeAt(TimePoint due, TimePoint now) {
  if (due <= now || (alarmAt_ && *alarmAt_ <= due)) return;
  alarmAt_ = due;
  alarm_->start(due - now);
}

void JmsSpout::flush() {
  if (!consumer_) return;
  const TimePoint now = collector_->loop().now();
  if (!deadLetters_ && consumer_->isReady()) openDeadLetters();
  deadLettersChecked_ |= deadLetters_ && deadLetters_->isReady();
  if (consumer_->isReady() && deadLettersChecked_) {
    if (now >= intake_->quietUntil() && std::exchange(heldBack_, false)) collector_->proceed();
    ledger_->flush(now);
    const size_t held = ledger_->held();
    updateCredit(now);
    // What a pause had kept back has just come in, and no event would say so.
    if (ledger_->held() > held) wakeAt(now + Duration(1), now);
    if (const auto due = ledger_->nextDue()) wakeAt(*due, now);
    wakeAt(intake_->quietUntil(), now);
  }
  if (deadLetters_) deadLetters_->flush();
  consumer_->flush();
}

void JmsSpout::close() {
  if (!consumer_) return;
  deactivate();
  if (consumer_->isReady()) ledger_->flush(collector_->loop().now());
  closed_ = true;
  consumer_->close();
  if (deadLetters_) deadLetters_->close();
}

bool JmsSpout::busy() const {
  if (!consumer_) return false;
  if (closed_) return !consumer_->isClosed() || (deadLetters_ && !deadLetters_->isClosed());
  if (deadLetters_ && deadLetters_->unsettled() > 0 && deadLetters_->isReady()) return true;
  return consumer_->isReady() && ledger_->isSettling();
}

}  // namespace millrace
