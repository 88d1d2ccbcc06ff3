#pragma once

#include <csignal>
#include <functional>

#include "topology/api/event_loop.h"
#include "topology/base/file_descriptor.h"

namespace millrace {

// While this lives, SIGINT and SIGTERM call back on the loop. A child that is forked meanwhile
// ignores them, so that Ctrl-C reaches the workers only as their supervisor's orderly stop.
class StopSignals {
 public:
  StopSignals(EventLoop& loop, std::function<void()> received);
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

 private:
  FileDescriptor event_;
  std::unique_ptr<Watch> watch_;
  struct sigaction earlierInterrupt_{};
  struct sigaction earlierTerminate_{};
};

}  // namespace millrace
