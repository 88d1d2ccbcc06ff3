#include <fmt/core.h>

#include "formats/template.h"
#include "topology/amqp/publisher.h"
#include "topology/amqp/stable_ids.h"
#include "topology/amqp/trouble_log.h"
#include "topology/api/registry.h"
#include "topology/api/watchable.h"
#include "topology/base/text.h"
#include "topology/config/value_types.h"

namespace millrace {
namespace {

enum class DeliveryMode { kPersistent, kNonPersistent, kKeep };

Choices<DeliveryMode> choices(DeliveryMode /*any*/) {
  return {{"persistent", DeliveryMode::kPersistent},
          {"non_persistent", DeliveryMode::kNonPersistent},
          {"keep", DeliveryMode::kKeep}};
}

// Sends each tuple to a broker, and acks it when the broker has confirmed it.
class JmsSink final : public Bolt, public BrokerClient {
 public:
  void describe(Keys& keys) override {
    keys.optional("queue", queue_,
                  "The queue to send to. With `##name##` in it, each message has its own.");
    keys.optional("topic", topic_, "The topic to send to, in place of `queue`.");
    keys.optional("replyTo", replyTo_,
                  "Sends each message to its JMSReplyTo. `queue` or `topic` then takes those that "
                  "have none.");
    keys.optional("deliveryMode", deliveryMode_,
                  "`keep` follows each message's own JMSDeliveryMode.");
    keys.optional("create", create_,
                  "Makes the queue on RabbitMQ if it is missing, unless its name has variables.");
    keys.optional("needsSubscriber", needsSubscriber_,
                  "RabbitMQ says when a topic has no subscriber. True waits for one; false goes "
                  "on, and nobody gets those messages.");
    connection_.describe(keys);
  }

  void prepare(const Given& given, Declaration& declaration) override {
    declaration.sink = true;
    connection_.check(given);
    if (queue_ && topic_) given.error("topic", "give `queue` or `topic`, not both");
    if (name() ? name()->source().empty() : !replyTo_) {
      given.error("queue", "a destination is needed: give `queue`, `topic` or `replyTo: true`");
    }
  }

  void open(Collector& collector) override {
    collector_ = &collector;
    amqp::Publisher::Options options{.needsSubscriber = needsSubscriber_};
    if (name() && name()->isConstant()) options.home = amqp::Destination{name()->source(), kind()};
    if (create_) options.create = amqp::RabbitManagement::QueueKind::kDurable;
    publisher_ = std::make_unique<amqp::Publisher>(
        collector.loop(), connection_, std::move(options),
        [this](uint64_t slot, const Status& status) {
          HeldTuple tuple = std::move(held_[slot]);
          held_.release(slot);
          tuple.settle(status);
        },
        amqp::Client::Health{
            [this](const std::string& reason) {
              troubles_.report(collector_->componentId(), reason, collector_->loop().now());
            },
            [this](const amqp::Fault& fault) { collector_->abort(amqp::withRemedy(fault)); }});
    followObstacle();
  }

  void execute(const Tuple& input, Collector& collector) override {
    const Message& message = input.message();
    if (name() && name()->isConstant() && !repliesTo(message)) {
      publisher_->send(parcelOf(input), held_.add(collector.hold(input)));
    } else if (const Result<amqp::Destination> destination = destinationOf(message)) {
      publisher_->send(*destination, parcelOf(input), held_.add(collector.hold(input)));
    } else {
      collector.settle(input, Status::reject(destination.error().message));
    }
    followObstacle();
  }

  void flush() override {
    if (!publisher_) return;
    publisher_->flush();
    followObstacle();
  }

  void close() override {
    closed_ = true;
    if (publisher_) publisher_->close();
  }

  bool isConnected() const override { return publisher_ && publisher_->isReady(); }

  bool busy() const override {
    if (!publisher_) return false;
    return closed_ ? !publisher_->isClosed() : publisher_->isReady() && publisher_->unsettled() > 0;
  }

 private:
  const std::optional<Template>& name() const { return topic_ ? topic_ : queue_; }
  DestinationKind kind() const {
    return topic_ ? DestinationKind::kTopic : DestinationKind::kQueue;
  }
  bool repliesTo(const Message& message) const {
    return replyTo_ && !message.headers().replyTo.empty();
  }

  Result<amqp::Destination> destinationOf(const Message& message) const {
    amqp::Destination destination{.kind = kind(), .mayBeAddress = repliesTo(message)};
    if (repliesTo(message)) {
      const DestinationKind given = message.headers().replyToKind;
      destination.name = message.headers().replyTo.view();
      destination.kind = given == DestinationKind::kUnknown ? DestinationKind::kQueue : given;
    } else if (!name()) {
      return Error{"the message has no JMSReplyTo"};
    } else {
      for (std::string scratch; const Template::Variable& variable : name()->variables()) {
        if (!variable.field.text(message, scratch).value_or("").empty()) continue;
        return Error{fmt::format("the destination {} needs {}, which the message lacks",
                                 name()->source(), variable.field.name().view())};
      }
      destination.name = name()->fill(message);
    }
    constexpr size_t kLongestName = 255;
    if (destination.name.size() > kLongestName || destination.name != printable(destination.name)) {
      return Error{fmt::format("{} is no name: it is over {} bytes, or has control characters",
                               destination.describe(), kLongestName)};
    }
    return destination;
  }

  amqp::Parcel parcelOf(const Tuple& input) const {
    amqp::Parcel parcel{.message = input.message()};
    if (deliveryMode_ != DeliveryMode::kKeep) {
      parcel.persistent = deliveryMode_ == DeliveryMode::kPersistent;
    }
    if (input.lineage().derived) {
      parcel.messageId = amqp::messageIdOf(input);
      parcel.timestamp = epochMilliseconds();
    }
    if (input.lineage().stable && publisher_->detectsDuplicates()) {
      parcel.duplicateId = amqp::duplicateIdOf(input, collector_->componentId());
    }
    return parcel;
  }

  void followObstacle() {
    const std::string_view obstacle = publisher_->obstacle();
    if (obstacle == obstacle_) return;
    obstacle_ = obstacle;
    obstacle_.empty() ? collector_->proceed() : collector_->holdBack(obstacle_);
  }

  amqp::ConnectionSettings connection_;
  std::optional<Template> queue_;
  std::optional<Template> topic_;
  bool replyTo_ = false;
  DeliveryMode deliveryMode_ = DeliveryMode::kPersistent;
  bool create_ = false;
  bool needsSubscriber_ = true;

  Collector* collector_ = nullptr;
  Slots<HeldTuple> held_;
  std::unique_ptr<amqp::Publisher> publisher_;
  amqp::TroubleLog troubles_;
  std::string obstacle_;
  bool closed_ = false;
};

const Registration<JmsSink> kJmsSink("jms", "Sends to a queue or a topic of an AMQP 1.0 broker.");

}  // namespace
}  // namespace millrace
