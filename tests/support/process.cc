#include "tests/support/process.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <stdexcept>
#include <system_error>
#include <thread>

#include "topology/base/file_descriptor.h"

namespace millrace::test {
namespace {

std::vector<char*> pointersTo(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environmentWith(const std::vector<std::string>& added) {
  std::vector<std::string> all;
  for (char** variable = environ; *variable != nullptr; ++variable) all.emplace_back(*variable);
  for (const std::string& variable : added) {
    const std::string name = variable.substr(0, variable.find('=') + 1);
    std::erase_if(all, [&](const std::string& other) { return other.starts_with(name); });
    all.push_back(variable);
  }
  return all;
}

sockaddr_in loopback(int port) {
  return {.sin_family = AF_INET,
          .sin_port = htons(static_cast<uint16_t>(port)),
          .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

}  // namespace

Process::Process(const std::vector<std::string>& arguments, const Options& options) {
  const std::string paths[] = {streams_.write("in", options.input), streams_.write("out", ""),
                               streams_.write("err", "")};
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (int stream = 0; stream < 3; ++stream) {
    posix_spawn_file_actions_addopen(&files, stream, paths[stream].c_str(),
                                     stream == 0 ? O_RDONLY : O_WRONLY | O_APPEND, 0);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const std::vector<std::string> environment = environmentWith(options.environment);
  const int error = posix_spawnp(&pid_, arguments.front().c_str(), &files, &attributes,
                                 pointersTo(arguments).data(), pointersTo(environment).data());
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), arguments.front());
}

Process::~Process() {
  if (!running()) return;
  ::kill(-pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

void Process::signal(int number) const {
  if (status_ < 0) ::kill(pid_, number);
}

void Process::signalGroup(int number) const {
  if (status_ < 0) ::kill(-pid_, number);
}

bool Process::running() {
  int raw = 0;
  if (status_ < 0 && ::waitpid(pid_, &raw, WNOHANG) == pid_) {
    status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
  }
  return status_ < 0;
}

Finished Process::wait(std::chrono::seconds limit) {
  if (!eventually([this] { return !running(); }, limit)) {
    throw std::runtime_error("the process did not end; it said:\n" + err());
  }
  return {status_, out(), err()};
}

std::vector<std::string> millraceCommand(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), MILLRACE_PROGRAM);
  return arguments;
}

Finished runMillrace(std::vector<std::string> arguments, const Process::Options& options) {
  return Process(millraceCommand(std::move(arguments)), options).wait();
}

std::string projectFile(std::string_view relative) {
  return MILLRACE_SOURCE_FOLDER "/" + std::string(relative);
}

int freePort() {
  const FileDescriptor probe(::socket(AF_INET, SOCK_STREAM, 0));
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (::bind(probe.get(), generic, size) != 0 || ::getsockname(probe.get(), generic, &size) != 0) {
    throw std::system_error(errno, std::generic_category(), "no free port");
  }
  return ntohs(address.sin_port);
}

bool acceptsConnections(int port) {
  const FileDescriptor probe(::socket(AF_INET, SOCK_STREAM, 0));
  const sockaddr_in address = loopback(port);
  return ::connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

bool eventually(const std::function<bool()>& holds, std::chrono::seconds limit) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

}  // namespace millrace::test
