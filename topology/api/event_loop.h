#pragma once

#include <functional>
#include <memory>

#include "topology/base/clock.h"

namespace millrace {

// Calls back when a descriptor is ready, level-triggered. Destroying it, even from its own
// callback, stops the calls.
class Watch {
 public:
  virtual ~Watch() = default;
  virtual void want(bool read, bool write) = 0;
};

// Calls back once for each `start`. Destroying it, even from its own callback, cancels it.
class Timer {
 public:
  virtual ~Timer() = default;
  virtual void start(Duration delay) = 0;
  virtual void cancel() = 0;
};

// The thread that a task lives on. Every callback runs there, and must not block.
class EventLoop {
 public:
  virtual ~EventLoop() = default;

  // The time when this turn began. It costs no clock read.
  virtual TimePoint now() const = 0;

  // Starts by wanting to read. An error or a hang-up counts as ready.
  virtual std::unique_ptr<Watch> watch(int descriptor,
                                       std::function<void(bool readable, bool writable)> ready) = 0;
  virtual std::unique_ptr<Timer> timer(std::function<void()> fire) = 0;

  // Runs `work`, which may block, on a pool thread, and then `done` here. `work` must not throw,
  // nor touch a Message or Bytes. If the loop ends first, `done` is never called.
  virtual void offload(std::function<void()> work, std::function<void()> done) = 0;

  // Waits for the next event, or with `wait` false only looks, and runs the callbacks that are
  // due. For the loop's owner: components never call it.
  virtual void turn(bool wait) = 0;
};

// A loop on the system's clock and descriptors.
std::unique_ptr<EventLoop> makeEventLoop();

}  // namespace millrace
