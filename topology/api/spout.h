#pragma once

#include "topology/api/component.h"
#include "topology/api/status.h"
#include "topology/message/message.h"

namespace millrace {

// A spout's own name for a message, which `ack` or `fail` hands back.
using MessageId = uint64_t;

// What became of a spout's source messages. The spout keeps these up to date.
struct SourceCounts {
  uint64_t received = 0;
  uint64_t accepted = 0;
  uint64_t deadLettered = 0;
  // Returned to the broker, or left with it when the connection broke.
  uint64_t givenBack = 0;
  uint64_t retried = 0;

  uint64_t pending() const { return received - accepted - deadLettered - givenBack; }
};

class SpoutCollector : public Context {
 public:
  // Starts a tuple tree. Exactly one `ack` or `fail` follows, never from within this call, and
  // only when no part of the tree is still at work. Derived ids come from JMSMessageID.
  virtual void emit(StreamId stream, const Message& message, MessageId id) = 0;

  // Trees that have been emitted and not yet answered.
  virtual size_t inFlight() const = 0;
  // How many messages, and bytes of them, the spout may keep unsettled. One of any size is allowed.
  virtual size_t maxPending() const = 0;
  virtual size_t maxPendingBytes() const = 0;

  virtual SourceCounts& counts() = 0;
  // The source has no more messages. `run` ends once that is true of all and nothing is pending.
  virtual void finish() = 0;
};

// A source of messages. It must not block.
class Spout : public Component {
 public:
  virtual void open(SpoutCollector& collector) = 0;
  // `nextTuple` is called only between these two. A stop begins with `deactivate`.
  virtual void activate() {}
  virtual void deactivate() {}

  // Emits a message and returns true, or returns false if none is ready. It is not called while
  // the topology is full. After false it is called again on the loop's next event, so a spout
  // watches its descriptor or sets a timer.
  virtual bool nextTuple() = 0;
  virtual void ack(MessageId id) = 0;
  virtual void fail(MessageId id, const Verdict& verdict) = 0;

  // What the spout would emit for a received message. `try` puts its samples through this.
  virtual Result<Message> produce(Message received) { return received; }
};

}  // namespace millrace
