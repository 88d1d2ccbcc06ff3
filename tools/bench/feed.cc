#include "tools/bench/feed.h"

#include <algorithm>
#include <ctime>

namespace millrace::bench {

size_t Feed::bodyCount() const {
  return std::clamp<size_t>((1 << 20) / size, 1, 256);
}

std::vector<std::string> Feed::bodies() const {
  std::vector<std::string> all(bodyCount());
  for (size_t seed = 0; seed < all.size(); ++seed) all[seed] = workload().body(size, seed);
  return all;
}

double Feed::nanosecondsForEachBody(const std::function<void(const std::string&)>& work) const {
  const std::vector<std::string> all = bodies();
  const std::clock_t began = std::clock();
  const auto elapsed = [&] { return static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC; };
  double done = 0;
  for (; elapsed() < toSeconds(duration) / 2; done += static_cast<double>(all.size())) {
    for (const std::string& body : all) work(body);
  }
  return elapsed() * 1e9 / done;
}

Feed trickle(uint64_t messages, Duration time) {
  return {.duration = Duration::max(),
          .mostMessages = messages + 1,
          .rate = static_cast<double>(messages) / toSeconds(time)};
}

}  // namespace millrace::bench
