#include "deploy/supervisor/stop_signals.h"

#include <sys/eventfd.h>

#include <atomic>

namespace millrace {
namespace {

std::atomic<int> listenerEvent = -1;
std::atomic<pid_t> listenerProcess = 0;

void onSignal(int /*number*/) {
  const int earlierError = errno;
  if (::getpid() == listenerProcess) ::eventfd_write(listenerEvent, 1);
  errno = earlierError;
}

}  // namespace

StopSignals::StopSignals(EventLoop& loop, std::function<void()> received)
    : event_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      watch_(loop.watch(event_.get(), [this, call = std::move(received)](bool, bool) {
        eventfd_t count = 0;
        if (::eventfd_read(event_.get(), &count) == 0) call();
      })) {
  listenerEvent = event_.get();
  listenerProcess = ::getpid();
  struct sigaction action{};
  action.sa_handler = onSignal;
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGINT, &action, &earlierInterrupt_);
  ::sigaction(SIGTERM, &action, &earlierTerminate_);
}

StopSignals::~StopSignals() {
  ::sigaction(SIGINT, &earlierInterrupt_, nullptr);
  ::sigaction(SIGTERM, &earlierTerminate_, nullptr);
}

}  // namespace millrace
