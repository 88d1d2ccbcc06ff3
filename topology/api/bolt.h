#pragma once

#include <functional>
#include <span>

#include "topology/api/component.h"
#include "topology/api/tuple.h"

namespace millrace {

// A bolt's way out. A tuple for a task on the same thread is executed before the call returns.
// The anchor is the tuple being executed, or one that the bolt holds.
class Collector : public Context {
 public:
  // Emits a new message, whose fate becomes part of the anchor's.
  virtual void emit(StreamId stream, const Message& message, const Tuple& anchor) = 0;
  // The same with several parents. Its id comes from theirs. With none, nothing tracks it.
  virtual void emitJoined(StreamId stream, const Message& message,
                          std::span<const HeldTuple> anchors) = 0;
  // The same for one of the items that the anchor was split into.
  virtual void emitItem(StreamId stream, const Message& item, const Tuple& anchor, uint32_t ordinal,
                        bool last) = 0;
  // The same to a chosen task, on a stream with the direct grouping.
  virtual void emitDirect(StreamId stream, uint32_t task, const Message& message,
                          const Tuple& anchor) = 0;
  // Passes on the anchor's message, or an amended copy, under its own identity.
  virtual void forward(StreamId stream, const Message& message, const Tuple& anchor) = 0;
  // Passes on a message that the bolt could not process, with the reason in `Headers::failure`.
  // If nothing consumes the stream, its source is dead-lettered with that reason.
  virtual void divert(StreamId stream, const Tuple& anchor, std::string reason,
                      std::string rule) = 0;

  // The streams that lead to this bolt.
  virtual std::vector<Origin> inputs() const = 0;
  virtual bool isWired(StreamId stream) const = 0;
  // Whether a queue downstream is full, so that the bolt gets no input.
  virtual bool isBlocked() const = 0;
  // How many tasks `emitDirect` can choose from.
  virtual uint32_t directTaskCount(StreamId stream) const = 0;

  // `execute` answers its tuple with exactly one of `settle`, `hold` and `openSubTree`.
  virtual void settle(const Tuple& input, const Status& status) = 0;
  void ack(const Tuple& input) {
    if (input.slot_ != nullptr || input.answered_) [[unlikely]] {
      return settle(input, Status::ok());
    }
    input.answered_ = true;
    ++promptAcks_;
  }
  virtual HeldTuple hold(const Tuple& input) = 0;

  // Waits for part of the work without blocking. Anchor that part to the tuple returned, then ack
  // it. Once all of it has ended, `finished` gets the input back, and must answer it. Failures
  // beneath reach the source by themselves. `finished` is never called from within another call.
  using SubTreeFinished = std::function<void(HeldTuple input, Outcome outcome)>;
  virtual HeldTuple openSubTree(const Tuple& input, SubTreeFinished finished) = 0;

  // A bolt with very many outputs asks this as it goes. If true, because a queue downstream is full
  // or the loop has other work, it holds its input and calls `suspend`. It then gets no input, and
  // `Bolt::resume` is called whenever there is room, until that returns true.
  virtual bool shouldYield() const = 0;
  virtual void suspend() = 0;

  // The bolt gets no input while it holds this many tuples. They can still time out.
  virtual void limitHeld(size_t tuples) = 0;

 protected:
  // Those that `settle` has not heard of.
  uint64_t promptAcks_ = 0;
};

// A processing step that answers its tuples itself, at once or later. It must not block: see
// `EventLoop::offload`. An exception from `execute` fails the tuple.
class Bolt : public Component {
 public:
  virtual void open(Collector& /*collector*/) {}
  virtual void execute(const Tuple& input, Collector& collector) = 0;
  // Carries on after `Collector::suspend`. Returns true when it is ready for input again.
  virtual bool resume(Collector& /*collector*/) { return true; }
};

// Emits anchored to the tuple being processed.
class Emitter {
 public:
  Emitter(Collector& collector, const Tuple& input) : collector_(collector), input_(input) {}

  void emit(const Message& message) { emit(kFirstStream, message); }
  void emit(StreamId stream, const Message& message) { collector_.emit(stream, message, input_); }
  void forward(StreamId stream = kFirstStream) {
    collector_.forward(stream, input_.message(), input_);
  }
  void divert(StreamId stream, std::string reason, std::string rule = {}) {
    collector_.divert(stream, input_, std::move(reason), std::move(rule));
  }

 private:
  Collector& collector_;
  const Tuple& input_;
};

// The short way to write a bolt: what it emits is anchored, and what it returns is the answer.
class BasicBolt : public Bolt {
 public:
  virtual Status process(const Tuple& input, Emitter& out) = 0;

  void execute(const Tuple& input, Collector& collector) final {
    Emitter out(collector, input);
    const Status status = process(input, out);
    status.isOk() ? collector.ack(input) : collector.settle(input, status);
  }
};

}  // namespace millrace
