#include "topology/runtime/system_loop.h"

#include <event2/event.h>

#include <stdexcept>
#include <utility>

#include "topology/base/free_with.h"
#include "topology/runtime/blocking_pool.h"

namespace millrace {
namespace {

using EventPointer = std::unique_ptr<event, FreeWith<event_free>>;

class SystemLoop final : public EventLoop {
 public:
  SystemLoop() {
    const std::unique_ptr<event_config, FreeWith<event_config_free>> config(event_config_new());
    // Without the precise timer, a delay can be out by a whole scheduler tick.
    event_config_set_flag(config.get(), EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_PRECISE_TIMER |
                                            EVENT_BASE_FLAG_NO_CACHE_TIME);
    base_.reset(event_base_new_with_config(config.get()));
    if (!base_) throw std::runtime_error("cannot make an event loop: out of file descriptors");
    poolWatch_ = SystemLoop::watch(pool_.descriptor(), [this](bool, bool) { pool_.runFinished(); });
  }

  TimePoint now() const override { return now_; }
  std::unique_ptr<Watch> watch(int descriptor, std::function<void(bool, bool)> ready) override;
  std::unique_ptr<Timer> timer(std::function<void()> fire) override;

  void offload(std::function<void()> work, std::function<void()> done) override {
    pool_.submit(std::move(work), std::move(done));
  }

  void turn(bool wait) override {
    clockIsStale_ = true;
    event_base_loop(base_.get(), EVLOOP_ONCE | (wait ? 0 : EVLOOP_NONBLOCK));
    readClock();
    if (escaped_) std::rethrow_exception(std::exchange(escaped_, nullptr));
  }

  event_base* base() const { return base_.get(); }

  // Runs a callback. It is kept alive, since it may destroy its owner, and an exception is carried
  // around libevent's C frames.
  template <class Callback, class... Arguments>
  void call(std::shared_ptr<Callback> callback, Arguments... arguments) noexcept {
    readClock();
    try {
      (*std::exchange(callback, nullptr))(arguments...);
    } catch (...) {
      escaped_ = std::current_exception();
    }
  }

 private:
  void readClock() {
    if (std::exchange(clockIsStale_, false)) now_ = Clock::now();
  }

  std::unique_ptr<event_base, FreeWith<event_base_free>> base_;
  BlockingPool pool_;
  std::unique_ptr<Watch> poolWatch_;
  std::exception_ptr escaped_;
  TimePoint now_ = Clock::now();
  bool clockIsStale_ = false;
};

class SystemWatch final : public Watch {
 public:
  using Callback = std::function<void(bool, bool)>;

  SystemWatch(SystemLoop& loop, int descriptor, Callback ready)
      : loop_(loop), descriptor_(descriptor), ready_(std::make_shared<Callback>(std::move(ready))) {
    SystemWatch::want(true, false);
  }

  void want(bool read, bool write) override {
    const int wanted = (read ? EV_READ : 0) | (write ? EV_WRITE : 0);
    if (std::exchange(wanted_, wanted) == wanted) return;
    event_.reset();
    if (wanted == 0) return;
    event_.reset(
        event_new(loop_.base(), descriptor_, static_cast<short>(wanted | EV_PERSIST), fire, this));
    if (event_add(event_.get(), nullptr) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot watch a descriptor");
    }
  }

 private:
  static void fire(int /*descriptor*/, short events, void* self) {
    auto& watch = *static_cast<SystemWatch*>(self);
    watch.loop_.call(watch.ready_, (events & EV_READ) != 0, (events & EV_WRITE) != 0);
  }

  SystemLoop& loop_;
  int descriptor_;
  int wanted_ = 0;
  std::shared_ptr<Callback> ready_;
  EventPointer event_;
};

class SystemTimer final : public Timer {
 public:
  using Callback = std::function<void()>;

  SystemTimer(SystemLoop& loop, Callback callback)
      : loop_(loop),
        callback_(std::make_shared<Callback>(std::move(callback))),
        event_(event_new(loop.base(), -1, 0, fire, this)) {}

  void start(Duration delay) override {
    const auto micros =
        std::chrono::ceil<std::chrono::microseconds>(std::max(delay, Duration::zero())).count();
    const timeval interval{micros / 1'000'000, micros % 1'000'000};
    event_add(event_.get(), &interval);
  }
  void cancel() override { event_del(event_.get()); }

 private:
  static void fire(int /*descriptor*/, short /*events*/, void* self) {
    auto& timer = *static_cast<SystemTimer*>(self);
    timer.loop_.call(timer.callback_);
  }

  SystemLoop& loop_;
  std::shared_ptr<Callback> callback_;
  EventPointer event_;
};

std::unique_ptr<Watch> SystemLoop::watch(int descriptor, std::function<void(bool, bool)> ready) {
  return std::make_unique<SystemWatch>(*this, descriptor, std::move(ready));
}

std::unique_ptr<Timer> SystemLoop::timer(std::function<void()> fire) {
  return std::make_unique<SystemTimer>(*this, std::move(fire));
}

}  // namespace

event_base* libeventBaseOf(EventLoop& loop) {
  return dynamic_cast<SystemLoop&>(loop).base();
}

std::unique_ptr<EventLoop> makeEventLoop() {
  return std::make_unique<SystemLoop>();
}

}  // namespace millrace
