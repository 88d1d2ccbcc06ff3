#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "topology/base/clock.h"

namespace millrace {

// A copy of this process that runs one function, so that it needs no file to find its topology in.
// Only a process with a single thread may make one. It dies with its parent.
class ForkedProcess {
 public:
  // As on exec, the child closes the descriptors marked close-on-exec, apart from `kept`.
  ForkedProcess(const std::vector<int>& kept, const std::function<void()>& body);
  ForkedProcess(const ForkedProcess&) = delete;
  ForkedProcess& operator=(const ForkedProcess&) = delete;
  ~ForkedProcess() { reap({}); }

  pid_t pid() const { return pid_; }
  // Waits for it to end, kills it after `patience`, and says how it ended.
  std::string reap(Duration patience);

 private:
  pid_t pid_;
};

}  // namespace millrace
