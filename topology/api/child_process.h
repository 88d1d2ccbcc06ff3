#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "topology/api/event_loop.h"
#include "topology/base/file_descriptor.h"
#include "topology/base/result.h"

namespace millrace {

// A program that a component runs, with its three standard streams served by the event loop. It has
// a process group of its own. Destroying this while the program runs kills that group.
class ChildProcess {
 public:
  struct Command {
    // The first is the program, which is looked for on the PATH unless it has a slash.
    std::vector<std::string> arguments;
    // Each is `NAME=value`, and is added to this process's environment.
    std::vector<std::string> environment;
    std::string folder;
  };
  struct Exit {
    int status = 0;
    // 0 unless a signal ended it.
    int signal = 0;
    // "exited with status 3"
    std::string describe() const;
  };
  // Any of these may destroy the ChildProcess. `exited` comes last.
  struct Listener {
    std::function<void(std::string_view)> output;
    std::function<void(std::string_view)> errorOutput;
    std::function<void(Exit)> exited;
  };

  static Result<std::unique_ptr<ChildProcess>> start(EventLoop& loop, const Command& command,
                                                     Listener listener);
  ChildProcess(const ChildProcess&) = delete;
  ~ChildProcess();

  // Queues `data` for its standard input. What the program does not read is dropped.
  void write(std::string_view data);
  // Ends its standard input after what is queued.
  void endInput();
  // Lets its output gather for a while, to be read in one go.
  void pauseOutput(Duration pause);

 private:
  struct Pipe {
    FileDescriptor descriptor;
    std::unique_ptr<Watch> watch;
    void close() {
      watch.reset();
      descriptor = {};
    }
  };
  struct Callbacks;

  explicit ChildProcess(Listener listener);
  void watch(EventLoop& loop);
  void writeQueued();
  // False if there was nothing to read.
  bool read(Pipe& pipe, const std::function<void(std::string_view)>& deliver);
  void checkExit();

  pid_t pid_ = -1;
  // A callback's caller keeps a share, to learn whether this was destroyed meanwhile.
  std::shared_ptr<Callbacks> callbacks_;
  Pipe input_;
  Pipe output_;
  Pipe errorOutput_;
  std::string queued_;
  size_t written_ = 0;
  bool inputEnds_ = false;
  std::unique_ptr<Timer> outputPause_;
  std::unique_ptr<Timer> exitCheck_;
  Duration exitCheckPause_{};
};

}  // namespace millrace
