#pragma once

#include "topology/amqp/rabbit_management.h"

namespace millrace::amqp {

// What Consumer and Publisher share: a connection of their own, and telling trouble that will pass
// from a mistake.
class Client {
 public:
  struct Health {
    // Something is in the way, and will be tried again. An empty reason says that it has gone.
    std::function<void(const std::string& reason)> onTrouble;
    // The broker refused before anything had worked, so the settings must be wrong.
    std::function<void(const Fault& fault)> onRefused;
  };

  virtual ~Client() = default;

  bool isReady() const { return ready_ && connection_.isUp(); }
  // Writes what has been batched. Call it at the end of each turn of the loop.
  virtual void flush() { connection_.flush(); }
  virtual void close() { connection_.close(); }
  bool isClosed() const { return connection_.isClosed(); }

 protected:
  Client(EventLoop& loop, ConnectionSettings settings, std::string container, Health health);

  virtual void onUp() = 0;
  // Must destroy every link.
  virtual void onDown(const Fault& fault) = 0;

  void becomeReady();
  void reportTrouble(const std::string& reason);
  const std::string& trouble() const { return trouble_; }
  Connection& connection() { return connection_; }
  const Connection& connection() const { return connection_; }
  RabbitManagement& management();
  // Whether `management` could make it.
  bool canMake(const Destination& destination) const;
  // Runs `next` after a request that succeeds. Otherwise it fails the connection.
  RabbitManagement::Done then(std::function<void()> next);

 private:
  void handleDown(const Fault& fault);

  Health health_;
  Connection connection_;
  std::unique_ptr<RabbitManagement> management_;
  std::string trouble_;
  bool ready_ = false;
  bool hasWorked_ = false;
};

}  // namespace millrace::amqp
