#pragma once

#include <deque>
#include <optional>

#include "deploy/local/child_process.h"
#include "proto/control.pb.h"
#include "topology/runtime/channel.h"
#include "topology/runtime/worker.h"

namespace millrace {

// One worker as its supervisor sees it: started, told what to do, heard from, and restarted.
class SupervisedWorker {
 public:
  struct Setup {
    const Topology& topology;
    const Layout& layout;
    const std::vector<std::string>& addresses;
    const proto::Command& command;
    // If not, it runs on threads of this process.
    bool isChildProcess = false;
  };

  SupervisedWorker(EventLoop& loop, const Setup& setup, uint32_t index);
  ~SupervisedWorker();

  // Sends the current command to each loop that has answered the last, or to all if it is new.
  void tell(bool isNew);
  bool isRunning() const { return !loops_.empty(); }
  // Each loop's latest report; null for one that has not yet reported.
  std::vector<const proto::Report*> reports() const;
  // What earlier lives of the worker had counted.
  const proto::Report& retired() const { return retired_; }

 private:
  struct Loop {
    std::unique_ptr<Channel> channel;
    std::optional<proto::Report> report;
    bool owesReport = false;
  };

  void start();
  void onDeath();

  EventLoop& loop_;
  Setup setup_;
  uint32_t index_;
  std::optional<ChildProcess> process_;
  std::unique_ptr<Worker> threads_;
  std::deque<Loop> loops_;
  proto::Report retired_;
  std::unique_ptr<Timer> restartTimer_;
  TimePoint startedAt_;
  Duration restartPause_{};
};

}  // namespace millrace
