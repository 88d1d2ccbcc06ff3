#pragma once

#include <sched.h>

namespace millrace::bench {

// Keeps this process, and so those that it starts, to its last few cores for a while.
class Cores {
 public:
  explicit Cores(int count) {
    ::sched_getaffinity(0, sizeof before_, &before_);
    cpu_set_t chosen = before_;
    for (; CPU_COUNT(&chosen) > count || !CPU_ISSET(first_, &chosen); ++first_) {
      CPU_CLR(first_, &chosen);
    }
    ::sched_setaffinity(0, sizeof chosen, &chosen);
  }
  Cores(const Cores&) = delete;
  Cores& operator=(const Cores&) = delete;
  ~Cores() { ::sched_setaffinity(0, sizeof before_, &before_); }

  int first() const { return first_; }

 private:
  cpu_set_t before_{};
  int first_ = 0;
};

}  // namespace millrace::bench
