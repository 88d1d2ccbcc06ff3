#pragma once

#include "topology/amqp/client.h"
#include "topology/amqp/second_look.h"
#include "topology/amqp/transactions.h"

namespace millrace::amqp {

// What to read from.
struct Source {
  Destination destination;
  std::string selector;
  // For a topic.
  std::string subscription;
  std::string clientId;
  bool durable = false;
  bool shared = false;
  // Make a missing queue, where the broker would not by itself.
  bool create = false;
  // Ask for copies, which leave the queue as it is. Not every broker heeds that.
  bool browse = false;
  // Find out `Consumer::limitsDeliveries`.
  bool asksDeliveryLimit = false;
  bool transacted = false;
};

// A broker that has not answered `Consumer::drain` by then is taken not to know how.
inline constexpr Duration kLongestDrain = std::chrono::seconds(10);

// Whether it has been given back so often that once more would be a risk. RabbitMQ's quorum queues
// discard a message after 20 returns, and count even those that leave no mark against it.
bool isWornOut(const Message& message);

// It is valid until it is settled, or until `onLost`.
using Delivery = pn_delivery_t*;

// Receives from one queue or topic, across reconnections. It takes only what it has credit for.
class Consumer final : public Client {
 public:
  struct Handler {
    std::function<void(Delivery delivery, const Bytes& wire)> onMessage;
    // The broker has taken back all that was unsettled, and the credit is 0.
    std::function<void()> onLost;
  };

  Consumer(EventLoop& loop, ConnectionSettings settings, Source source, Handler handler,
           Health health);

  const Source& source() const { return source_; }
  Result<Message> decode(const Bytes& wire) const;
  void flush() override;
  void close() override;

  // The rest are for while it is ready.
  // Whether the queue discards a message for being given back too often.
  bool limitsDeliveries() const { return limitsDeliveries_; }
  int credit() const;
  void setCredit(int credit) { receiver_->setCredit(credit); }
  // Has the broker send what it can, up to `credit`, and give up the rest of it.
  void drain(int credit) { receiver_->setCredit(credit, true); }
  // Stops the broker even though it has credit. Some megabytes may still come.
  void pause(bool paused) { receiver_->pause(paused); }

  void accept(Delivery delivery);
  // Gives it back, with no mark against it.
  void release(Delivery delivery);
  // For bytes that are no message. Gives the delivery back and returns true, if the broker may have
  // garbled it.
  bool asksAgain(Delivery delivery, const Bytes& wire, TimePoint now);
  // Accepts all or none. One at a time, and only for a transacted source.
  void commit(std::vector<Delivery> batch, std::function<void()> done) {
    transactions_->commit(*receiver_, std::move(batch), std::move(done));
  }

 private:
  void onUp() override;
  void onDown(const Fault& fault) override;
  void prepareSource();
  void subscribeOnRabbitMq();
  void attach(const Destination& destination);
  std::string linkName(const Destination& destination) const;
  void onAttached();
  void onEnded(Fault fault);
  void refuse(std::string_view what);

  Source source_;
  Handler handler_;
  std::unique_ptr<Transactions> transactions_;
  std::unique_ptr<Receiver> receiver_;
  std::unique_ptr<Timer> bindingIsLate_;
  SecondLook secondLook_;
  bool isBinding_ = false;
  bool triedToCreate_ = false;
  bool limitsDeliveries_ = false;
};

}  // namespace millrace::amqp
