#pragma once

#include "topology/api/retries.h"
#include "topology/api/watchable.h"
#include "topology/base/slots.h"

namespace millrace {

// The short way to write a spout. It keeps each message until its tree is done, replays it after a
// failure, keeps the counts and bounds what is pending. It declares the stream `default`.
class ReliableSpout : public Spout, public MessageKeeper {
 public:
  // An override of any of these four calls the one here too.
  void describe(Keys& keys) override;
  void prepare(const Given& given, Declaration& declaration) override;
  void open(SpoutCollector& collector) override;
  void close() override;

  bool nextTuple() final;
  void ack(MessageId id) final;
  void fail(MessageId id, const Verdict& verdict) final;
  Kept recall(MessageId id) final { return {&pending_[id].message, retries_.attemptsUsed(id) + 1}; }

 protected:
  struct Received {
    Message message;
    // The spout's own note, such as a file offset.
    uint64_t tag = 0;
    // If not empty, why the message can't be read. It is then dead-lettered at once.
    std::string unreadable;
    StreamId stream = kFirstStream;
  };

  // Fills in the next message and returns true, if one is ready.
  virtual bool poll(Received& next) = 0;
  // All the work that the message caused is done.
  virtual void accept(uint64_t /*tag*/) {}
  // Stores the letter before it returns. On an error the topology stops.
  virtual Result<> deadLetter(uint64_t tag, const Message& letter) = 0;

  SpoutCollector& collector() { return *collector_; }
  RetryPolicy& retryPolicy() { return policy_; }

 private:
  bool emitReplay();
  void emit(MessageId id);
  void bury(MessageId id, const Verdict& verdict);
  void release(MessageId id);

  RetryPolicy policy_;
  Retries retries_;
  SpoutCollector* collector_ = nullptr;
  SourceCounts* counts_ = nullptr;
  std::unique_ptr<Timer> replayTimer_;
  Slots<Received> pending_;
  size_t pendingBytes_ = 0;
  size_t maxPending_ = 0;
  size_t maxPendingBytes_ = 0;
};

}  // namespace millrace
