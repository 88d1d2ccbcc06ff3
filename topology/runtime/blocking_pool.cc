#include "topology/runtime/blocking_pool.h"

#include <sys/eventfd.h>

namespace millrace {

BlockingPool::BlockingPool() : finishedSignal_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {}

BlockingPool::~BlockingPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void BlockingPool::submit(std::function<void()> work, std::function<void()> done) {
  const std::lock_guard lock(mutex_);
  waiting_.push_back({std::move(work), std::move(done)});
  if (waiting_.size() > idleThreads_ && threads_.size() < kMostThreads) {
    threads_.emplace_back([this] { serve(); });
  }
  changed_.notify_one();
}

void BlockingPool::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    ++idleThreads_;
    changed_.wait(lock, [this] { return stopping_ || !waiting_.empty(); });
    --idleThreads_;
    if (stopping_) return;
    Job job = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    job.work();
    lock.lock();
    finished_.push_back(std::move(job));
    ::eventfd_write(finishedSignal_.get(), 1);
  }
}

void BlockingPool::runFinished() {
  eventfd_t count = 0;
  ::eventfd_read(finishedSignal_.get(), &count);
  std::vector<Job> finished;
  {
    const std::lock_guard lock(mutex_);
    finished.swap(finished_);
  }
  for (const Job& job : finished) job.done();
}

}  // namespace millrace
