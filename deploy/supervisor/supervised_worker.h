#pragma once

#include <deque>
#include <optional>
#include <utility>

#include "deploy/supervisor/forked_process.h"
#include "proto/deployment.pb.h"
#include "topology/metrics/meter.h"
#include "topology/runtime/channel.h"
#include "topology/runtime/worker.h"

namespace millrace {

// One worker as its supervisor sees it: started, told what to do, heard from, and restarted.
class SupervisedWorker {
 public:
  // `orders` is read whenever the worker is told or restarted; its phase is not used. Unless it is
  // a child process, the worker runs on threads of this one.
  SupervisedWorker(const Topology& topology, EventLoop& loop, Worker::Setup setup,
                   const proto::Command& orders, bool isChildProcess);
  ~SupervisedWorker();

  // Sends the orders in full.
  void tell();
  // Asks for a report from each loop that does not owe one.
  void poll();
  std::vector<proto::TapSample> takeSamples() { return std::exchange(samples_, {}); }

  proto::Phase phase() const { return phase_; }
  void enter(proto::Phase phase, Duration limit);
  // All its loops have done what the phase asks, or it has run out of time, or it is dead.
  bool hasEndedPhase() const;
  bool isDead() const { return loops_.empty(); }
  bool isOverdue() const { return loop_.now() >= phaseDeadline_; }

  // Each loop's latest report. Empty until all have reported.
  std::vector<const proto::Report*> reports() const;
  // Adds those, and what earlier lives of the worker had counted.
  void addCountsTo(proto::Report& total) const;
  proto::WorkerStatus status() const;

 private:
  struct Loop {
    std::unique_ptr<Channel> channel;
    std::optional<proto::Report> report;
    TimePoint reportedAt;
    Meter meter;
    bool owesReport = false;
    // None of its tasks was held back, at some time since it started.
    bool wasReady = false;
  };

  void start();
  void onReport(Loop& loop, const std::string& message);
  void onDeath();
  // Its thread is stuck, so its last rates say nothing of the present.
  bool isSilent(const Loop& loop) const { return loop_.now() - loop.reportedAt > Meter::kWindow; }

  const Topology& topology_;
  EventLoop& loop_;
  Worker::Setup setup_;
  const proto::Command& orders_;
  bool isChildProcess_;
  proto::Phase phase_ = proto::RUNNING;
  TimePoint phaseDeadline_ = TimePoint::max();
  std::optional<ForkedProcess> process_;
  std::unique_ptr<Worker> threads_;
  std::deque<Loop> loops_;
  proto::Report retired_;
  std::vector<proto::TapSample> samples_;
  std::unique_ptr<Timer> restartTimer_;
  TimePoint startedAt_;
  Duration restartPause_{};
  uint32_t restarts_ = 0;
  std::string lastDeath_;
};

}  // namespace millrace
