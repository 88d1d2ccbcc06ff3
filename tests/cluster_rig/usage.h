#pragma once

#include <sys/types.h>

#include <cstddef>

namespace millrace::test {

struct Usage {
  double megabytes = 0;
  size_t descriptors = 0;
  size_t sockets = 0;
};

// Its memory leaves out the pages of the program and its libraries, which processes share.
Usage usageOf(pid_t process);

}  // namespace millrace::test
