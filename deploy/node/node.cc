#include "deploy/node/node.h"

#include <fmt/core.h>

#include "deploy/bundle.h"
#include "deploy/cluster/relay.h"
#include "deploy/endpoints/endpoints.h"
#include "deploy/node/shipped_folder.h"
#include "deploy/supervisor/stop_signals.h"
#include "deploy/supervisor/supervisor.h"
#include "topology/base/log.h"
#include "topology/metrics/totals.h"

namespace millrace {
namespace {

constexpr Duration kFolderPollInterval = std::chrono::milliseconds(100);
// A failed node stays for this long, so that `status` can say why, and then tries again.
constexpr Duration kPauseAfterFailure = std::chrono::seconds(30);

// A scheduler stops listing a worker when it asks it to stop, but the worker needs its links in
// order to drain. So an address that is no longer listed is kept for a while.
class PeerBook {
 public:
  const std::vector<std::string>& addresses() const { return addresses_; }

  void update(std::vector<std::string> listed, TimePoint keepUntil) {
    listed_ = std::move(listed);
    addresses_.resize(std::max(addresses_.size(), listed_.size()));
    listed_.resize(addresses_.size());
    for (size_t loop = 0; loop < listed_.size(); ++loop) {
      if (!listed_[loop].empty()) addresses_[loop] = listed_[loop];
    }
    keepUntil_ = keepUntil;
  }

  // Says whether any was forgotten.
  bool expire(TimePoint now) {
    if (now < keepUntil_) return false;
    keepUntil_ = TimePoint::max();
    return std::exchange(addresses_, listed_) != listed_;
  }

 private:
  std::vector<std::string> listed_;
  std::vector<std::string> addresses_;
  TimePoint keepUntil_ = TimePoint::max();
};

class Node {
 public:
  Node(const NodeFolder& folder, const NodeOptions& options, Stored stored)
      : folder_(folder), options_(options), stored_(std::move(stored)) {}

  NodeEnd run() {
    const auto tap = [this](const proto::TapOrder& order) {
      return supervisor_ ? supervisor_->tap(order) : Error{"it is not running"};
    };
    const Endpoints endpoints{[this] { return status(); }, stored_.secrets.token(), tap,
                              options_.http.isLoopback()};
    const http::Server server(*loop_, options_.http, [&](const http::Request& request) {
      return endpoints(unwrapRelayed(request));
    });
    if (options_.listening) options_.listening("http://" + server.address().text());
    if (const Result<> started = start(); !started) fail(started.error().message);
    follow();
    while (supervisor_ && !supervisor_->advance()) loop_->turn(true);
    if (supervisor_ && !supervisor_->abortReason().empty()) fail(supervisor_->abortReason());
    supervisor_.reset();
    const TimePoint retryAt = loop_->now() + kPauseAfterFailure;
    while (!end_ && loop_->now() < retryAt) loop_->turn(true);
    return end_.value_or(NodeEnd::kRestart);
  }

 private:
  uint32_t revision() const { return stored_.record.size().revision(); }

  Result<> start() {
    // The two files are replaced one after the other, and the second brings a restart.
    if (stored_.secrets.revision() != revision()) return {};
    Result<Bundle> bundle = Bundle::unpack(stored_.record, stored_.secrets);
    if (!bundle) return bundle.error();
    // On one machine the files themselves are at hand.
    if (options_.worker) {
      if (Result<> unpacked = unpackFiles(*bundle); !unpacked) return unpacked;
    }
    topology_ = std::move(bundle->topology);
    Supervisor::Setup setup{stored_.record.size(), stored_.record.paused(), !options_.worker};
    if (options_.worker) {
      if (options_.listen.size() != setup.size.threads()) {
        // No failure, since a scheduler replaces the process when the threads have changed.
        log::warn(obstacle_ = fmt::format("the topology has {} threads, and each needs a --listen",
                                          setup.size.threads()));
        return {};
      }
      setup.worker = {.index = *options_.worker,
                      .keys = {stored_.secrets.public_key(), stored_.secrets.secret_key()}};
      if (setup.worker.keys.secretKey.empty())
        return Error{"its secrets have no key for the links"};
      for (const http::Address& address : options_.listen)
        setup.worker.listen.push_back("tcp://" + address.text());
    }
    log::info(fmt::format("starting revision {} of {}", revision(), topology_.name));
    supervisor_.emplace(topology_, *loop_, std::move(setup));
    return {};
  }

  Result<> unpackFiles(const Bundle& bundle) try {
    shipped_.emplace(bundle);
    return {};
  } catch (const std::system_error& error) {
    return Error{
        fmt::format("its files can't be unpacked beneath $TMPDIR or /tmp: {}", error.what())};
  }

  void fail(const std::string& reason) {
    log::error(reason);
    last_ = status();
    retire(*last_.mutable_report());
    for (proto::WorkerStatus& worker : *last_.mutable_workers()) {
      worker.set_state(proto::WorkerStatus::FAILED);
      worker.set_trouble(reason);
    }
  }

  proto::Status status() const {
    if (supervisor_) return supervisor_->status();
    proto::Status status = last_;
    if (status.workers().empty()) {
      proto::WorkerStatus& worker = *status.add_workers();
      worker.set_index(options_.worker.value_or(0));
      worker.set_host(hostName());
      worker.set_revision(revision());
      worker.set_trouble(obstacle_);
    }
    return status;
  }

  void end(NodeEnd how) {
    if (end_ && how == NodeEnd::kRestart) return;
    end_ = how;
    if (supervisor_) supervisor_->stop();
  }

  void follow() {
    timer_->start(kFolderPollInterval);
    if (options_.tend && !options_.tend() && !end_) end(NodeEnd::kStopped);
    if (supervisor_ && peers_.expire(loop_->now())) supervisor_->setAddresses(peers_.addresses());
    if (const std::string seen = folder_.fingerprint(); std::exchange(fingerprint_, seen) == seen)
      return;
    const Result<Stored> next = folder_.read();
    if (!next) return log::warn("going on as before: " + next.error().message);
    const proto::Size& size = next->record.size();
    if (next->secrets.revision() != size.revision()) return;
    // Other keys mean that it was killed and submitted anew.
    if (size.revision() != revision() || stored_.secrets.revision() != revision() ||
        next->secrets.secret_key() != stored_.secrets.secret_key()) {
      return end(NodeEnd::kRestart);
    }
    if (!supervisor_) return;
    if (options_.worker) {
      peers_.update(folder_.addresses(size.threads()),
                    loop_->now() + topology_.config.drainTimeout);
      supervisor_->setAddresses(peers_.addresses());
    }
    supervisor_->resize(size);
    supervisor_->setPaused(next->record.paused());
  }

  const NodeFolder& folder_;
  const NodeOptions& options_;
  Stored stored_;
  std::unique_ptr<EventLoop> loop_ = makeEventLoop();
  StopSignals signals_{*loop_, [this] { end(NodeEnd::kStopped); }};
  std::unique_ptr<Timer> timer_ = loop_->timer([this] { follow(); });
  std::optional<ShippedFolder> shipped_;
  Topology topology_;
  std::optional<Supervisor> supervisor_;
  PeerBook peers_;
  std::string obstacle_;
  proto::Status last_;
  std::string fingerprint_;
  std::optional<NodeEnd> end_;
};

}  // namespace

Result<NodeEnd> runNode(const NodeFolder& folder, const NodeOptions& options) {
  Result<Stored> stored = folder.read();
  if (!stored) return stored.error();
  return Node(folder, options, *std::move(stored)).run();
}

}  // namespace millrace
