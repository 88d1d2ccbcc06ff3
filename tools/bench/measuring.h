#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/process.h"
#include "topology/base/clock.h"

// What every benchmark needs: the cost of a process, a broker to talk to, and a figure's spread.
namespace millrace::bench {

struct Command {
  TimePoint began;
  // Its own, and that of the processes that it waited for.
  double cpuSeconds = 0;
  double wallSeconds = 0;
  std::string out;
};

// Sleeps until the program ends. Throws what it said unless it ends well.
Command runCommand(const std::vector<std::string>& words,
                   const test::Process::Options& options = {});
Command runVerb(std::vector<std::string> words, std::string input = "");

// So far, of a process that is running. It is 0 if there is none.
double cpuSecondsOf(pid_t process);

// The broker at a URL or, if that is empty, a trial broker on loopback for as long as this lives.
class Broker {
 public:
  explicit Broker(std::string url = "");

  const std::string& url() const { return url_; }
  // The entry of a `jms` spout or bolt on one of its queues.
  std::string entry(std::string_view id, std::string_view queue) const;

 private:
  std::string url_;
  std::optional<test::Process> trial_;
};

struct Spread {
  double least = 0;
  double median = 0;
  double most = 0;
};

template <class Round, class Figure = std::identity>
Spread spreadOf(const std::vector<Round>& rounds, Figure figure = {}) {
  std::vector<double> values(rounds.size());
  std::ranges::transform(rounds, values.begin(), figure);
  std::ranges::sort(values);
  return {values.at(0), values[values.size() / 2], values.back()};
}

// To three significant digits, with commas.
std::string rounded(double value);

}  // namespace millrace::bench
