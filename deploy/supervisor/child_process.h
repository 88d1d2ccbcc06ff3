#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "topology/base/clock.h"

namespace millrace {

// A copy of this process that runs one function, so that it needs no file to find its topology in.
// Only a process with a single thread may make one. It dies with its parent.
class ChildProcess {
 public:
  // As on exec, the child closes the descriptors marked close-on-exec, apart from `kept`.
  ChildProcess(const std::vector<int>& kept, const std::function<void()>& body);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { reap({}); }

  pid_t pid() const { return pid_; }
  // Waits for it to end, kills it after `patience`, and says how it ended.
  std::string reap(Duration patience);

 private:
  pid_t pid_;
};

}  // namespace millrace
