#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "topology/base/file_descriptor.h"

namespace millrace {

// Threads for work that blocks, started as they are needed, so that most workers have none.
class BlockingPool {
 public:
  BlockingPool();
  // Waits for work that has begun, and drops the rest.
  ~BlockingPool();

  void submit(std::function<void()> work, std::function<void()> done);

  // Readable when `runFinished` has something to do.
  int descriptor() const { return finishedSignal_.get(); }
  void runFinished();

 private:
  static constexpr size_t kMostThreads = 32;

  struct Job {
    std::function<void()> work;
    std::function<void()> done;
  };
  void serve();

  FileDescriptor finishedSignal_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> waiting_;
  // Jobs come back whole, so that what they captured is destroyed on the loop's thread.
  std::vector<Job> finished_;
  std::vector<std::thread> threads_;
  size_t idleThreads_ = 0;
  bool stopping_ = false;
};

}  // namespace millrace
