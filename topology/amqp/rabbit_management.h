#pragma once

#include <deque>

#include "topology/amqp/link.h"
#include "topology/message/message.h"

namespace millrace::amqp {

// Makes and inspects queues on RabbitMQ, which takes HTTP-like requests over a pair of links.
// Like a link, it lasts until the connection's `onDown`.
class RabbitManagement {
 public:
  enum class QueueKind {
    // Durable, and of the virtual host's default type.
    kDurable,
    // Replicated, with no delivery limit, so that looking at a letter never discards it.
    kDeadLetters,
    // Gone with this connection.
    kExclusive,
    // Gone with its last consumer.
    kWhileUsed,
  };
  using Done = std::function<void(const Result<>&)>;

  explicit RabbitManagement(Connection& connection);

  // One that exists is left as it is.
  void makeQueue(const std::string& name, QueueKind kind, Done done);
  void bindToTopic(const std::string& queue, const std::string& topic, Done done);
  // Whether the queue discards a message that has been delivered too often.
  void limitsDeliveries(const std::string& queue, std::function<void(bool)> done);

 private:
  using Answered = std::function<void(std::string_view status, const Message& reply)>;
  void request(std::string_view method, const std::string& path, std::string_view body,
               Answered answered);
  void sendRequests();

  Connection& connection_;
  std::string name_ = uniqueName("management");
  Sender requests_;
  Receiver replies_;
  std::deque<std::string> unsent_;
  std::deque<Answered> unanswered_;
};

}  // namespace millrace::amqp
