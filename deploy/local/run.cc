#include "deploy/local/run.h"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>

#include "deploy/local/socket_folder.h"
#include "deploy/local/stop_signals.h"
#include "deploy/local/supervised_worker.h"
#include "topology/base/log.h"
#include "topology/metrics/totals.h"

namespace millrace {
namespace {

constexpr Duration kPollInterval = std::chrono::milliseconds(200);
constexpr Duration kLongestClose = std::chrono::seconds(5);

uint32_t usableCores() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

class Supervisor {
 public:
  Supervisor(const Topology& topology, const RunOptions& options)
      : topology_(topology),
        options_(options),
        layout_(topology, topology.config.workers,
                Layout::threadsFor(topology, topology.config.workers, usableCores())) {
    const bool forks = layout_.workers() > 1;
    if (forks) sockets_.emplace();
    for (LoopId loop = 0; forks && loop < layout_.loops(); ++loop) {
      addresses_.push_back(fmt::format("ipc://{}/{}", sockets_->path(), loop));
    }
    for (uint32_t index = 0; index < layout_.workers(); ++index) {
      workers_.emplace_back(
          *loop_, SupervisedWorker::Setup{topology, layout_, addresses_, command_, forks}, index);
    }
  }

  proto::Report run() {
    poll();
    while (!advance()) loop_->turn(true);
    proto::Report report = totals();
    retire(report);
    report.set_abort_reason(abortReason_);
    return report;
  }

 private:
  // Moves on to the next phase if it is time, and says whether the last has ended.
  bool advance() {
    const Survey survey = surveyLoops();
    const bool overdue = loop_->now() >= phaseDeadline_;
    if (command_.phase() == proto::RUNNING) {
      if (!abortReason_.empty() || survey.sourcesEnded || isIdleLongEnough(survey)) stop();
    } else if (command_.phase() == proto::DRAINING) {
      if (overdue && !survey.phaseIsComplete && abortReason_.empty()) {
        log::warn("stopping with work unfinished; its messages go back to their source");
      }
      if (survey.phaseIsComplete || overdue) stop();
    } else {
      return survey.phaseIsComplete || overdue;
    }
    return false;
  }

  struct Survey {
    bool phaseIsComplete = true;
    bool sourcesEnded = true;
    bool quiet = true;
    uint64_t received = 0;
  };

  Survey surveyLoops() {
    Survey survey;
    for (const SupervisedWorker& worker : workers_) {
      if (!worker.isRunning()) survey.sourcesEnded = survey.quiet = false;
      for (const proto::Report* report : worker.reports()) {
        if (report == nullptr) {
          survey = {false, false, false};
        } else {
          surveyLoop(*report, survey);
        }
      }
    }
    return survey;
  }

  void surveyLoop(const proto::Report& report, Survey& survey) {
    if (abortReason_.empty()) abortReason_ = report.abort_reason();
    survey.phaseIsComplete &= report.phase() >= command_.phase() && report.phase_is_complete();
    for (const proto::TaskReport& task : report.tasks()) {
      if (!task.is_spout()) continue;
      survey.sourcesEnded &= task.finished();
      survey.quiet &= task.pending() == 0 && task.held_back().empty();
      survey.received += task.received();
    }
  }

  bool isIdleLongEnough(const Survey& survey) {
    const bool active =
        std::exchange(received_, survey.received) != survey.received || !survey.quiet;
    if (active || !idleSince_) idleSince_ = loop_->now();
    // What came in since the last poll is not yet known.
    return options_.untilIdle && loop_->now() - *idleSince_ >= *options_.untilIdle + kPollInterval;
  }

  // Each call goes one step further.
  void stop() {
    if (command_.phase() == proto::CLOSING) return;
    const bool draining = command_.phase() == proto::RUNNING;
    command_.set_phase(draining ? proto::DRAINING : proto::CLOSING);
    // The component that aborted may never answer what it holds.
    const Duration drainLimit =
        abortReason_.empty()
            ? topology_.config.drainTimeout
            : std::min<Duration>(topology_.config.drainTimeout, std::chrono::seconds(1));
    phaseDeadline_ = loop_->now() + (draining ? drainLimit : kLongestClose);
    for (SupervisedWorker& worker : workers_) worker.tell(true);
  }

  void onSignal() {
    if (command_.phase() == proto::RUNNING) {
      log::info("finishing what is pending; signal again to give it back at once");
    }
    stop();
  }

  void poll() {
    for (SupervisedWorker& worker : workers_) worker.tell(false);
    pollTimer_->start(kPollInterval);
  }

  proto::Report totals() const {
    proto::Report total;
    for (const SupervisedWorker& worker : workers_) {
      addReport(total, worker.retired());
      for (const proto::Report* report : worker.reports()) {
        if (report != nullptr) addReport(total, *report);
      }
    }
    return total;
  }

  const Topology& topology_;
  RunOptions options_;
  Layout layout_;
  std::unique_ptr<EventLoop> loop_ = makeEventLoop();
  StopSignals signals_{*loop_, [this] { onSignal(); }};
  std::unique_ptr<Timer> pollTimer_ = loop_->timer([this] { poll(); });
  std::optional<SocketFolder> sockets_;
  std::vector<std::string> addresses_;
  proto::Command command_;
  std::deque<SupervisedWorker> workers_;
  std::string abortReason_;
  TimePoint phaseDeadline_ = TimePoint::max();
  std::optional<TimePoint> idleSince_;
  uint64_t received_ = 0;
};

}  // namespace

proto::Report runTopology(const Topology& topology, const RunOptions& options) {
  return Supervisor(topology, options).run();
}

}  // namespace millrace
