#pragma once

#include "topology/amqp/connection.h"
#include "topology/amqp/wire.h"

struct pn_disposition_t;

namespace millrace::amqp {

// One end of an AMQP link. Set up its terminus through `get`, then call `open`. It must not outlive
// the connection's `onDown`, and only `onEnded` may destroy it from a callback.
class Link {
 public:
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  virtual ~Link();

  static void dispatch(pn_event_t* event);

  pn_link_t* get() const { return link_; }
  void open();
  bool isAttached() const { return attached_; }
  // Leave by detaching, since closing would end a durable subscription.
  void keepTerminus() { keepsTerminus_ = true; }

  std::function<void()> onAttached = [] {};
  std::function<void()> onFlow = [] {};
  // The broker refused the link, or ended it.
  std::function<void(const Fault&)> onEnded;

 protected:
  Link(Connection& connection, pn_link_t* link);
  virtual void onDelivery(pn_delivery_t* delivery) = 0;
  virtual void onFlowEvent() { onFlow(); }
  void touch() { connection_.touch(); }

 private:
  Connection& connection_;
  pn_link_t* link_;
  bool attached_ = false;
  bool keepsTerminus_ = false;
};

class Sender final : public Link {
 public:
  Sender(Connection& connection, const std::string& name, const std::string& address);

  // Whether it has credit, and is not in the middle of a message. `onFlow` follows a change.
  bool canSend() const;
  // `onOutcome` gets the ticket back, unless the link sends settled. `tail` lies within `owner`.
  void send(std::string_view head, std::string_view tail = {}, const Message& owner = {},
            uint32_t ticket = 0);

  std::function<void(uint32_t ticket, pn_disposition_t* outcome)> onOutcome;

 private:
  void onDelivery(pn_delivery_t* delivery) override;
  void onFlowEvent() override;

  Feeder feeder_;
  uint32_t sent_ = 0;
};

class Receiver final : public Link {
 public:
  Receiver(Connection& connection, const std::string& name, const std::string& address);

  // How many more messages the broker may send. It can be lowered. With `drain`, the broker gives
  // up what it can't use at once.
  void setCredit(int credit, bool drain = false);
  // Stops a broker that still has credit, once what it was already free to send has come.
  void pause(bool paused);
  // Call it after each flush of the connection.
  void afterFlush();
  void settle(pn_delivery_t* delivery, uint64_t outcome);

  std::function<void(pn_delivery_t* delivery, Bytes wire)> onMessage;

 private:
  void onDelivery(pn_delivery_t* delivery) override;
  void widenWindow();

  Assembler assembler_;
  // Set while the session's window is narrow: how much may still come under the wide one.
  std::optional<size_t> underway_;
  bool paused_ = false;
};

}  // namespace millrace::amqp
