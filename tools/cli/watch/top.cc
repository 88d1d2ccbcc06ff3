#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "deploy/supervisor/stop_signals.h"
#include "tools/cli/display/count_tables.h"
#include "tools/cli/display/rate_tables.h"
#include "tools/cli/display/screen.h"
#include "tools/cli/watch/watched.h"
#include "topology/base/text.h"
#include "topology/metrics/totals.h"

namespace millrace {
namespace {

std::string frameOf(const proto::Status& status) {
  const proto::TaskReport total = spoutTotal(status.report());
  return fmt::format(
      "{}\nreceived {} = accepted {} + dead-lettered {} + given back {} + pending {}\n\n{}{}{}",
      headline(status), total.received(), total.accepted(), total.dead_lettered(),
      total.given_back(), total.pending(), rateTable(status), causeTable(status),
      workerTable(status));
}

class Top final : public WatchingVerb {
 public:
  void describe(Arguments& arguments) override {
    describeName(arguments);
    arguments.optional("--interval", &interval_, "Seconds between two views; 1 by default.");
    arguments.optional("--once", &once_, "Prints one view, as it does when not on a terminal.");
    SchedulerVerb::describe(arguments);
  }

 private:
  ExitStatus watch(const Watched& topology) override {
    const Result<proto::Status> first = topology.status();
    if (!first) return topology.complainOf(first.error());
    if (once_ || ::isatty(STDOUT_FILENO) == 0) {
      fmt::print("{}\n", trim(frameOf(*first)));
    } else {
      showLive(topology);
    }
    return ExitStatus::kSuccess;
  }

  void showLive(const Watched& topology) const {
    const std::unique_ptr<EventLoop> loop = makeEventLoop();
    bool ended = false;
    const StopSignals signals(*loop, [&] { ended = true; });
    const Screen screen;
    const auto onKey = [&](bool /*readable*/, bool /*writable*/) {
      char key = 0;
      ended = ended || ::read(STDIN_FILENO, &key, 1) != 1 || key == 'q' || key == 'Q';
    };
    const std::unique_ptr<Watch> keys =
        ::isatty(STDIN_FILENO) != 0 ? loop->watch(STDIN_FILENO, onKey) : nullptr;
    const std::unique_ptr<Timer> next = loop->timer([] {});
    while (!ended) {
      const Result<proto::Status> status = topology.status();
      Screen::show((status ? frameOf(*status) : printable(status.error().message) + "\n\n") +
                   "q quits");
      next->start(std::max<Duration>(interval_.value_or(std::chrono::seconds(1)),
                                     std::chrono::milliseconds(100)));
      loop->turn(true);
    }
  }

  std::optional<Duration> interval_;
  bool once_ = false;
};

const VerbRegistration<Top> kTop("top", "Shows a topology's rates, bottleneck and failures, live.");

}  // namespace
}  // namespace millrace
