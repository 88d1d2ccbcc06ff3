#include "tools/cli/messages/broker_verb.h"
#include "topology/amqp/consumer.h"
#include "topology/amqp/dead_letter.h"
#include "topology/message/json_line.h"

namespace millrace {
namespace {

constexpr uint64_t kWindow = 2000;

class Receive final : public BrokerVerb {
 public:
  void describe(Arguments& arguments) override {
    arguments.optional("--queue", &queue_, "The queue to take messages from.");
    arguments.optional("--topic", &topic_, "Or the topic to listen to.");
    arguments.optional("--create", &source_.create,
                       "Makes the queue on RabbitMQ if it is missing.");
    arguments.optional("--selector", &source_.selector, "A JMS selector.");
    arguments.optional("--count", &count_, "Stops after this many messages.");
    arguments.optional("--timeout", &timeout_, "Stops when none has come for this many seconds.");
    BrokerVerb::describe(arguments);
  }

 private:
  Result<> checkCall() override {
    const Result<amqp::Destination> destination = destinationOf(queue_, topic_);
    if (!destination) return destination.error();
    source_.destination = *destination;
    return {};
  }

  void work() override {
    amqp::Consumer consumer(loop(), settings(), source_,
                            {[&](amqp::Delivery delivery, const Bytes& wire) {
                               appendJsonLine(lines_, amqp::decodeOrWrap(consumer, wire));
                               unprinted_.push_back(delivery);
                             },
                             [this] {
                               lines_.clear();
                               unprinted_.clear();
                             }},
                            health());
    drive({&consumer}, [&] { return step(consumer); });
  }

  // A message is accepted only once it has been printed.
  bool step(amqp::Consumer& consumer) {
    if (!consumer.isReady()) {
      quietSince_.reset();
      return true;
    }
    if (!print(lines_)) return false;
    if (!unprinted_.empty() || !quietSince_) {
      quietSince_ = Clock::now();
      draining_ = false;
    }
    printed_ += unprinted_.size();
    for (const amqp::Delivery delivery : unprinted_) consumer.accept(delivery);
    unprinted_.clear();
    const int wanted = std::min(kWindow, count_.value_or(UINT64_MAX) - printed_);
    if (wanted == 0 || (draining_ && consumer.credit() <= 0)) return false;
    if (consumer.credit() * 2 < wanted) consumer.setCredit(wanted);
    if (!timeout_) return true;
    const Duration left = *quietSince_ + *timeout_ - Clock::now();
    if (left > Duration()) {
      wakeAfter(left);
      return true;
    }
    // A busy broker can be silent too, so it is asked whether it really has no more.
    if (!std::exchange(draining_, true)) consumer.drain(wanted);
    wakeAfter(left + amqp::kLongestDrain);
    return left + amqp::kLongestDrain > Duration();
  }

  std::string queue_;
  std::string topic_;
  std::optional<uint64_t> count_;
  std::optional<Duration> timeout_;
  amqp::Source source_;
  std::string lines_;
  std::vector<amqp::Delivery> unprinted_;
  uint64_t printed_ = 0;
  std::optional<TimePoint> quietSince_;
  bool draining_ = false;
};

const VerbRegistration<Receive> kReceive(
    "receive", "Takes messages from a broker and prints them as JSON lines.");

}  // namespace
}  // namespace millrace
