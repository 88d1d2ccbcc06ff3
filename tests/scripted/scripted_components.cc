// Components that tests steer and watch from outside. With the usual verbs they make the program
// `scripted_millrace`.
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <sstream>

#include "spouts/jms/jms_spout.h"
#include "topology/api/registry.h"

namespace millrace::test {
namespace {

void say(int descriptor, const std::string& line) {
  if (write(descriptor, line.data(), line.size()) < 0) std::abort();
}

// A body is a name and then a step for each try, such as `a fail ack`; the last step repeats, and
// with none it is `ack`. The name is printed on stdout at each try.
class ScriptedBolt final : public Bolt {
 public:
  void prepare(const Given& /*given*/, Declaration& declaration) override {
    declaration.stream({.mustBeWired = false});
  }

  void execute(const Tuple& input, Collector& collector) override {
    std::istringstream words(input.message().body().str());
    std::string name;
    std::string step = "ack";
    words >> name;
    for (int left = ++tries_[name]; left > 0 && words >> step;) --left;
    say(STDOUT_FILENO, name + "\n");
    if (step == "crash") raise(SIGKILL);
    if (step == "slow") usleep(10'000);
    if (step == "hold") return held_.push_back(collector.hold(input));
    if (step == "fail") return collector.settle(input, Status::fail("told to fail " + name));
    if (step == "reject") return collector.settle(input, Status::reject("told to reject " + name));
    if (collector.isWired(kFirstStream)) collector.forward(kFirstStream, input.message(), input);
    collector.ack(input);
    if (step != "ack-held" && step != "fail-held") return;
    for (HeldTuple& tuple : std::exchange(held_, {})) {
      tuple.settle(step == "ack-held" ? Status::ok() : Status::fail("failed while held"));
    }
  }

 private:
  std::map<std::string, int> tries_;
  std::vector<HeldTuple> held_;
};

// The JMS spout, saying on stderr when it is connected and how many messages it has accepted.
class WatchedSpout final : public JmsSpout {
 public:
  void open(SpoutCollector& collector) override {
    counts_ = &collector.counts();
    JmsSpout::open(collector);
  }

  void flush() override {
    JmsSpout::flush();
    const std::string state = fmt::format("[{}, accepted {}]\n", getSession() ? "up" : "down",
                                          counts_ ? counts_->accepted : 0);
    if (std::exchange(state_, state) != state) say(STDERR_FILENO, state);
  }

 private:
  const SourceCounts* counts_ = nullptr;
  std::string state_;
};

const Registration<ScriptedBolt> kBolt("scripted", "Does what each body says.");
const Registration<WatchedSpout> kSpout("watched", "The JMS spout, telling its state.");

}  // namespace
}  // namespace millrace::test
