#include "tools/fault_rig/interrupts.h"

#include <atomic>
#include <csignal>
#include <stdexcept>
#include <thread>

namespace millrace::test {
namespace {

std::atomic<bool> interrupted = false;

}  // namespace

void catchInterrupts() {
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, [](int) { interrupted = true; });
}

void pauseUnlessInterrupted(Duration pause) {
  std::this_thread::sleep_for(pause);
  if (interrupted) throw std::runtime_error("interrupted");
}

}  // namespace millrace::test
