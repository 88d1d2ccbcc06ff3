#include "tools/bench/measuring.h"

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <cmath>

namespace millrace::bench {
namespace {

double cpuSecondsOfEndedChildren() {
  rusage usage{};
  ::getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

}  // namespace

Command runCommand(const std::vector<std::string>& words, const test::Process::Options& options) {
  std::fflush(nullptr);
  const double cpuBefore = cpuSecondsOfEndedChildren();
  test::Process process(words, options);
  const TimePoint began = Clock::now();
  // `wait` alone polls, which would show in the latencies.
  siginfo_t ending{};
  ::waitid(P_PID, process.pid(), &ending, WEXITED | WNOWAIT);
  const double wallSeconds = toSeconds(Clock::now() - began);
  test::Finished finished = process.wait();
  if (finished.status != 0) {
    throw std::runtime_error(
        fmt::format("{} ended with status {}:\n{}", words.front(), finished.status, finished.err));
  }
  return {began, cpuSecondsOfEndedChildren() - cpuBefore, wallSeconds, std::move(finished.out)};
}

Command runVerb(std::vector<std::string> words, std::string input) {
  return runCommand(test::millraceCommand(std::move(words)), {std::move(input)});
}

double cpuSecondsOf(pid_t process) {
  clockid_t clock = 0;
  timespec used{};
  if (process > 0 && ::clock_getcpuclockid(process, &clock) == 0) ::clock_gettime(clock, &used);
  return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9;
}

Broker::Broker(std::string url) : url_(std::move(url)) {
  if (!url_.empty()) return;
  const int port = test::freePort();
  const std::string address = fmt::format("127.0.0.1:{}", port);
  trial_.emplace(test::millraceCommand({"broker", "--listen", address}));
  if (!test::eventually([&] { return test::acceptsConnections(port); })) {
    throw std::runtime_error("the trial broker did not start:\n" + trial_->err());
  }
  url_ = "amqp://" + address;
}

std::string Broker::entry(std::string_view id, std::string_view queue) const {
  return fmt::format("\n  - {{id: {}, type: jms, url: '{}', queue: {}}}", id, url_, queue);
}

std::string rounded(double value) {
  if (value <= 0) return "0";
  const int lastDigit = static_cast<int>(std::floor(std::log10(value))) - 2;
  if (lastDigit < 0) return fmt::format("{:.{}f}", value, std::min(-lastDigit, 3));
  const double unit = std::pow(10, lastDigit);
  std::string digits = fmt::format("{:.0f}", std::round(value / unit) * unit);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return digits;
}

}  // namespace millrace::bench
