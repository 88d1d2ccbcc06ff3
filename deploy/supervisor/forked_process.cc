#include "deploy/supervisor/forked_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <thread>
#include <utility>

#include "topology/base/log.h"

namespace millrace {
namespace {

void closeInherited(const std::vector<int>& kept) {
  std::vector<int> open;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    open.push_back(std::stoi(entry.path().filename()));
  }
  for (const int descriptor : open) {
    const bool closesOnExec = (::fcntl(descriptor, F_GETFD) & FD_CLOEXEC) != 0;
    if (closesOnExec && std::ranges::count(kept, descriptor) == 0) ::close(descriptor);
  }
}

[[noreturn]] void runChild(pid_t parent, const std::vector<int>& kept,
                           const std::function<void()>& body) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  int status = 0;
  try {
    closeInherited(kept);
    if (::getppid() == parent) body();
  } catch (const std::exception& error) {
    log::error(error.what());
    status = 1;
  }
  std::fflush(nullptr);
  // The parent's objects are the parent's to destroy.
  ::_exit(status);
}

}  // namespace

ForkedProcess::ForkedProcess(const std::vector<int>& kept, const std::function<void()>& body) {
  std::fflush(nullptr);
  const pid_t parent = ::getpid();
  pid_ = ::fork();
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (pid_ == 0) runChild(parent, kept, body);
}

std::string ForkedProcess::reap(Duration patience) {
  const pid_t pid = std::exchange(pid_, 0);
  if (pid == 0) return {};
  int status = 0;
  const TimePoint deadline = Clock::now() + patience;
  while (::waitpid(pid, &status, WNOHANG) == 0) {
    if (Clock::now() >= deadline) ::kill(pid, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  if (WIFEXITED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  return fmt::format("died of signal {} ({})", WTERMSIG(status), ::strsignal(WTERMSIG(status)));
}

}  // namespace millrace
