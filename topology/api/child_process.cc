#include "topology/api/child_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

namespace millrace {
namespace {

// A program's output usually ends just before it does, so the checks start close together then.
// They go on without that too, since a program that it left behind may keep the pipes open.
constexpr Duration kShortestPause = std::chrono::microseconds(200);
constexpr Duration kLongestPause = std::chrono::milliseconds(250);

// The program's own variables come first, and hide inherited ones of the same name.
std::vector<char*> environmentWith(const std::vector<std::string>& added) {
  std::vector<char*> all;
  all.reserve(added.size());
  for (const std::string& entry : added) all.push_back(const_cast<char*>(entry.c_str()));
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string_view name(*inherited, std::string_view(*inherited).find('=') + 1);
    if (std::ranges::none_of(added, [&](const auto& entry) { return entry.starts_with(name); })) {
      all.push_back(*inherited);
    }
  }
  all.push_back(nullptr);
  return all;
}

// Returns an error number.
int spawn(const ChildProcess::Command& command, const std::array<FileDescriptor, 3>& streams,
          pid_t& pid) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream) {
    posix_spawn_file_actions_adddup2(&actions, streams.at(stream).get(), stream);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, 3);
  if (!command.folder.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  std::vector<char*> arguments(command.arguments.size() + 1);
  std::ranges::transform(command.arguments, arguments.begin(),
                         [](const std::string& text) { return const_cast<char*>(text.c_str()); });
  const int error = ::posix_spawnp(&pid, arguments[0], &actions, &attributes, arguments.data(),
                                   environmentWith(command.environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

struct ChildProcess::Callbacks : Listener {
  bool destroyed = false;
};

std::string ChildProcess::Exit::describe() const {
  if (signal == 0) return fmt::format("exited with status {}", status);
  return fmt::format("was ended by signal {} ({})", signal, ::sigdescr_np(signal) ?: "unknown");
}

ChildProcess::ChildProcess(Listener listener)
    : callbacks_(std::make_shared<Callbacks>(Callbacks{std::move(listener)})) {}

Result<std::unique_ptr<ChildProcess>> ChildProcess::start(EventLoop& loop, const Command& command,
                                                          Listener listener) {
  const auto refuse = [&](int error) {
    return Error{fmt::format("cannot run {}: {}", command.arguments.at(0), std::strerror(error))};
  };
  // A program that stops reading must not take this one with it.
  std::signal(SIGPIPE, SIG_IGN);
  std::unique_ptr<ChildProcess> child(new ChildProcess(std::move(listener)));
  const std::array<Pipe*, 3> ours{&child->input_, &child->output_, &child->errorOutput_};
  std::array<FileDescriptor, 3> theirs;
  for (size_t stream = 0; stream < ours.size(); ++stream) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) return refuse(errno);
    theirs.at(stream) = FileDescriptor(ends[stream == 0 ? 0 : 1]);
    ours.at(stream)->descriptor = FileDescriptor(ends[stream == 0 ? 1 : 0]);
    ::fcntl(ours.at(stream)->descriptor.get(), F_SETFL, O_NONBLOCK);
  }
  pid_t pid = -1;
  if (const int error = spawn(command, theirs, pid)) return refuse(error);
  child->pid_ = pid;
  child->watch(loop);
  return child;
}

ChildProcess::~ChildProcess() {
  callbacks_->destroyed = true;
  if (pid_ < 0) return;
  ::kill(-pid_, SIGKILL);
  // It may have left its group.
  ::kill(pid_, SIGKILL);
  while (::waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void ChildProcess::watch(EventLoop& loop) {
  input_.watch = loop.watch(input_.descriptor.get(), [this](bool, bool) { writeQueued(); });
  input_.watch->want(false, false);
  output_.watch = loop.watch(output_.descriptor.get(), [this, shared = callbacks_](bool, bool) {
    read(output_, shared->output);
  });
  errorOutput_.watch = loop.watch(
      errorOutput_.descriptor.get(),
      [this, shared = callbacks_](bool, bool) { read(errorOutput_, shared->errorOutput); });
  outputPause_ = loop.timer([this] {
    if (output_.watch) output_.watch->want(true, false);
  });
  exitCheck_ = loop.timer([this] { checkExit(); });
  exitCheck_->start(exitCheckPause_ = kLongestPause);
}

void ChildProcess::write(std::string_view data) {
  if (!input_.descriptor) return;
  const bool wasEmpty = queued_.empty();
  queued_ += data;
  if (wasEmpty) writeQueued();
}

void ChildProcess::endInput() {
  inputEnds_ = true;
  if (queued_.empty()) input_.close();
}

void ChildProcess::pauseOutput(Duration pause) {
  if (!output_.watch) return;
  output_.watch->want(false, false);
  outputPause_->start(pause);
}

void ChildProcess::writeQueued() {
  const ssize_t count =
      ::write(input_.descriptor.get(), queued_.data() + written_, queued_.size() - written_);
  const bool broken = count < 0 && errno != EAGAIN && errno != EINTR;
  written_ = broken ? queued_.size() : written_ + std::max<ssize_t>(count, 0);
  if (written_ * 2 >= queued_.size()) queued_.erase(0, std::exchange(written_, 0));
  if (broken || (inputEnds_ && queued_.empty())) return input_.close();
  input_.watch->want(false, !queued_.empty());
}

bool ChildProcess::read(Pipe& pipe, const std::function<void(std::string_view)>& deliver) {
  if (!pipe.descriptor) return false;
  std::array<char, size_t{64} << 10> buffer;
  const ssize_t count = ::read(pipe.descriptor.get(), buffer.data(), buffer.size());
  if (count > 0) {
    deliver({buffer.data(), static_cast<size_t>(count)});
  } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
    pipe.close();
    if (pid_ >= 0) exitCheck_->start(exitCheckPause_ = kShortestPause);
  }
  return count > 0;
}

void ChildProcess::checkExit() {
  int status = 0;
  const pid_t ended = ::waitpid(pid_, &status, WNOHANG);
  if (ended == 0) {
    return exitCheck_->start(exitCheckPause_ = std::min(exitCheckPause_ * 2, kLongestPause));
  }
  pid_ = -1;
  const std::shared_ptr<Callbacks> shared = callbacks_;
  // The most that a pipe can hold. Any more comes from a program that it left behind.
  constexpr int kMostReads = 16;
  for (int i = 0; i < kMostReads && !shared->destroyed && read(output_, shared->output); ++i) {
  }
  for (int i = 0; i < kMostReads && !shared->destroyed && read(errorOutput_, shared->errorOutput);
       ++i) {
  }
  if (shared->destroyed) return;
  for (Pipe* pipe : {&input_, &output_, &errorOutput_}) pipe->close();
  if (ended > 0 && WIFSIGNALED(status)) return shared->exited({.signal = WTERMSIG(status)});
  shared->exited({.status = ended > 0 ? WEXITSTATUS(status) : -1});
}

}  // namespace millrace
