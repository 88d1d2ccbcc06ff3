#pragma once

#include "tools/cli/verb.h"
#include "topology/amqp/client.h"
#include "topology/amqp/trouble_log.h"

namespace millrace {

// A verb that talks to a broker. It gives up on one that it can't reach for a few seconds.
class BrokerVerb : public Verb {
 public:
  // An override calls the one here too.
  void describe(Arguments& arguments) override;
  ExitStatus run() final;

 protected:
  // What is wrong with the call, if anything.
  virtual Result<> checkCall() { return {}; }
  // Clients made here must not outlive it.
  virtual void work() = 0;

  EventLoop& loop() { return *loop_; }
  const amqp::ConnectionSettings& settings() const { return settings_; }
  amqp::Client::Health health();

  // Calls `step` and flushes, then again after each turn of the loop, until `step` returns false or
  // the verb fails. Then it closes the clients, and waits for the broker to confirm that.
  void drive(std::initializer_list<amqp::Client*> clients, const std::function<bool()>& step);
  // The first reason is printed at the end, and the exit status is 1.
  void fail(std::string reason);
  bool hasFailed() const { return !failure_.empty(); }
  // Writes to stdout and empties `text`. False, and the verb fails, if it can't.
  bool print(std::string& text);
  // Turns the loop once more, after the delay.
  void wakeAfter(Duration delay) { alarm_->start(delay); }

  // From `--queue` and `--topic`, of which there must be one.
  static Result<amqp::Destination> destinationOf(const std::string& queue,
                                                 const std::string& topic);

 private:
  std::string url_;
  amqp::ConnectionSettings settings_;
  std::unique_ptr<EventLoop> loop_;
  std::unique_ptr<Timer> alarm_;
  amqp::TroubleLog troubles_;
  std::string trouble_;
  std::string failure_;
};

}  // namespace millrace
