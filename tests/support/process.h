#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "tests/support/scratch_folder.h"

namespace millrace::test {

struct Finished {
  // The exit status, or 128 plus the signal.
  int status = 0;
  std::string out;
  std::string err;
};

// A child in a process group of its own, which is killed when this is destroyed.
class Process {
 public:
  struct Options {
    std::string input;
    // `NAME=value`, added to this process's environment.
    std::vector<std::string> environment;
  };

  explicit Process(const std::vector<std::string>& arguments, const Options& options = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
  void signal(int number) const;
  // To it and all that it has started.
  void signalGroup(int number) const;
  bool running();
  // Throws if the child is still running after `limit`.
  Finished wait(std::chrono::seconds limit = std::chrono::seconds(120));

  // What it has written so far.
  std::string out() const { return streams_.read("out"); }
  std::string err() const { return streams_.read("err"); }

 private:
  ScratchFolder streams_;
  pid_t pid_ = -1;
  int status_ = -1;
};

// The command line that runs the built program with these arguments.
std::vector<std::string> millraceCommand(std::vector<std::string> arguments);
Finished runMillrace(std::vector<std::string> arguments, const Process::Options& options = {});

// The path of a file of the project, such as "examples/orders/orders.yaml".
std::string projectFile(std::string_view relative);

// A loopback port that nothing listens on.
int freePort();
bool acceptsConnections(int port);

// Polls until `holds` does, and says whether it did within `limit`.
bool eventually(const std::function<bool()>& holds,
                std::chrono::seconds limit = std::chrono::seconds(60));

}  // namespace millrace::test
