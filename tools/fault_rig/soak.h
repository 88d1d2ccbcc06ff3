#pragma once

namespace millrace::test {

struct SoakOptions {
  double minutes = 30;
  int linesEachSecond = 200;
};

// Offers a topology twice what its sink can take. Says whether its memory and descriptors stayed
// flat, nothing timed out, and all came out once in the end.
bool runSoak(const SoakOptions& options);

}  // namespace millrace::test
