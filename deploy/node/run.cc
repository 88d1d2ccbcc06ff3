#include "deploy/node/run.h"

#include <algorithm>

#include "deploy/node/run_site.h"
#include "deploy/supervisor/stop_signals.h"
#include "deploy/supervisor/supervisor.h"
#include "topology/base/log.h"
#include "topology/metrics/totals.h"

namespace millrace {
namespace {

// By default, the workers' share of the cores, and no more than the tasks can use.
proto::Size sizeOf(const Topology& topology) {
  const uint32_t workers = topology.config.workers;
  const uint32_t mostTasks =
      std::ranges::max_element(topology.components, {}, &ComponentDefinition::parallelism)
          ->parallelism;
  proto::Size size;
  size.set_workers(workers);
  size.set_threads(topology.config.threads > 0 ? topology.config.threads
                                               : std::clamp(usableCores() / workers, 1U,
                                                            (mostTasks + workers - 1) / workers));
  return size;
}

class IdleClock {
 public:
  Duration idleFor(const Supervisor::Activity& activity, TimePoint now) {
    if (std::exchange(received_, activity.received) != activity.received || !activity.quiet) {
      since_ = TimePoint::max();
      return Duration::min();
    }
    since_ = std::min(since_, now);
    // What has come in since the last poll is not yet known.
    return now - since_ - Supervisor::kPollInterval;
  }

 private:
  TimePoint since_ = TimePoint::max();
  uint64_t received_ = 0;
};

std::unique_ptr<http::Server> listen(EventLoop& loop, const RunOptions& options,
                                     http::Server::Handler site) {
  std::unique_ptr<http::Server> server;
  try {
    server = std::make_unique<http::Server>(loop, *options.http, std::move(site));
  } catch (const std::runtime_error& error) {
    // A sandbox may have no loopback, and nobody can be counting on a port that was left to chance.
    if (options.http->port != 0 || !options.http->isLoopback()) throw;
    log::warn(std::string("going on with no dashboard: ") + error.what());
  }
  if (server && options.listening) options.listening(server->address());
  return server;
}

}  // namespace

proto::Status runTopology(const Topology& topology, const RunOptions& options) {
  const std::unique_ptr<EventLoop> loop = makeEventLoop();
  std::optional<Supervisor> supervisor;
  const StopSignals signals(*loop, [&] {
    if (!supervisor->isStopping()) {
      log::info("finishing what is pending; signal again to give it back at once");
    }
    supervisor->stop();
  });
  const std::unique_ptr<http::Server> server =
      options.http
          ? listen(*loop, options,
                   runSite(topology, supervisor, options.token, options.http->isLoopback()))
          : nullptr;
  supervisor.emplace(
      topology, *loop,
      Supervisor::Setup{.size = sizeOf(topology), .forks = topology.config.workers > 1});
  for (IdleClock clock; !supervisor->advance(); loop->turn(true)) {
    if (supervisor->isStopping()) continue;
    const Supervisor::Activity activity = supervisor->activity();
    const bool idle =
        options.untilIdle && clock.idleFor(activity, loop->now()) >= *options.untilIdle;
    if (idle || activity.sourcesEnded) supervisor->stop();
  }
  proto::Status status = supervisor->status();
  retire(*status.mutable_report());
  forgetBodies(*status.mutable_report());
  return status;
}

}  // namespace millrace
