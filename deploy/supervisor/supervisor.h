#pragma once

#include <map>

#include "deploy/supervisor/socket_folder.h"
#include "deploy/supervisor/supervised_worker.h"
#include "deploy/supervisor/tap_desk.h"
#include "topology/base/log_control.h"

namespace millrace {

uint32_t usableCores();

// Runs this machine's share of a topology: all its workers, or one of a cluster's. Its owner turns
// the loop, and calls `advance` after each turn.
class Supervisor {
 public:
  struct Setup {
    proto::Size size;
    bool paused = false;
    // Each worker is a child process, which is restarted if it dies. If not, there is one worker,
    // on threads of this process.
    bool forks = false;
    // In a cluster, that one.
    Worker::Setup worker;
  };

  Supervisor(const Topology& topology, EventLoop& loop, Setup setup);

  // Starts the workers that a later epoch adds. Those that it removes go once it has settled.
  void resize(const proto::Size& size);
  void setPaused(bool paused);
  // In a cluster: the ZeroMQ endpoint of each loop.
  void setAddresses(const std::vector<std::string>& addresses);
  // The first call drains, and a second gives back what is still pending.
  void stop();
  bool isStopping() const { return phase_ != proto::RUNNING; }

  // Says whether all the workers have stopped.
  bool advance();
  const std::string& abortReason() const { return abortReason_; }

  struct Activity {
    bool sourcesEnded = true;
    // Nothing is pending, and no spout is waiting to connect.
    bool quiet = true;
    uint64_t received = 0;
  };
  Activity activity() const;
  // As of the last poll, which is at most kPollInterval ago.
  proto::Status status() const;
  Result<std::string> tap(const proto::TapOrder& order) {
    return taps_.collect(order, loop_.now());
  }
  static constexpr Duration kPollInterval = std::chrono::milliseconds(200);

 private:
  void startWorkers();
  void dismissSurplus();
  void tellAll();
  void poll();
  Duration limitOf(proto::Phase phase) const;

  const Topology& topology_;
  EventLoop& loop_;
  Setup setup_;
  uint64_t incarnation_;
  std::optional<SocketFolder> sockets_;
  proto::Command orders_;
  proto::Phase phase_ = proto::RUNNING;
  log::RepeatsScope repeats_;
  std::map<uint32_t, SupervisedWorker> workers_;
  TapDesk taps_;
  proto::Report retired_;
  std::string abortReason_;
  std::unique_ptr<Timer> pollTimer_;
};

}  // namespace millrace
