#include "topology/runtime/worker.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <cstdlib>
#include <tuple>

#include "topology/base/log_control.h"
#include "topology/runtime/channel.h"
#include "topology/runtime/executor.h"

namespace millrace {
namespace {

// glibc gives free memory back once there is twice the largest block that it has mapped and freed.
// Left at the size of a frame, that makes each burst of frames fault its pages in anew. `mallopt`
// would also stop the amount from growing with larger messages.
void keepMemoryForFrames() {
  void* volatile block = std::malloc(size_t{2} << 20);
  std::free(block);
}

// Ties one executor to its supervisor. It reports when asked, and at once when there is news.
class LoopRunner {
 public:
  LoopRunner(const Topology& topology, FileDescriptor socket)
      : topology_(topology),
        channel_(*loop_, std::move(socket),
                 {[this](const std::string& message) {
                    commands_.emplace_back().ParseFromString(message);
                  },
                  [this] { dismissed_ = true; }}) {}

  void run(const Worker::Setup& setup, uint32_t thread, ZmqHub* hub) {
    try {
      const LoopId self = setup.index * setup.size.threads() + thread;
      std::unique_ptr<AddressedNetwork> network;
      if (hub != nullptr)
        network = hub->join(self, setup.listen.empty() ? "" : setup.listen[thread], *loop_);
      network_ = network.get();
      Executor executor(
          topology_, layoutOf(topology_, setup.size), *loop_,
          {self, std::move(network), fmt::format("{} worker {}", hostName(), setup.index)});
      while (!dismissed_) serve(executor);
    } catch (const std::exception& error) {
      proto::Report report;
      report.set_abort_reason(error.what());
      report.set_phase(proto::CLOSING);
      report.set_phase_is_complete(true);
      channel_.send(report.SerializeAsString());
      while (!dismissed_) loop_->turn(true);
    }
  }

 private:
  using News = std::tuple<bool, size_t, bool, bool>;

  void obey(const proto::Command& command, Executor& executor) {
    if (network_ != nullptr && !command.addresses().empty()) {
      network_->setAddresses({command.addresses().begin(), command.addresses().end()});
    }
    if (command.has_size()) executor.rescale(layoutOf(topology_, command.size()));
    executor.followTaps(command);
    log::sumUpRepeats();
    phase_ = command.phase();
    executor.setActive(phase_ == proto::RUNNING && !command.paused());
    if (phase_ == proto::CLOSING) executor.close();
  }

  void serve(Executor& executor) {
    const bool asked = !commands_.empty();
    for (const proto::Command& command : std::exchange(commands_, {})) obey(command, executor);
    // After a command this does not wait, and only then is it known what the tasks have left to do.
    executor.turn();
    const bool complete = phase_ == proto::CLOSING
                              ? !executor.isBusy()
                              : phase_ == proto::DRAINING && executor.isDrained();
    const News news{complete, executor.finishedSpouts(), executor.abortReason().empty(),
                    executor.isSettled()};
    if (std::exchange(news_, news) == news && !asked) return;
    proto::Report report;
    executor.report(report);
    executor.moveSamplesTo(report);
    report.set_phase(phase_);
    report.set_phase_is_complete(complete);
    channel_.send(report.SerializeAsString());
  }

  const Topology& topology_;
  std::unique_ptr<EventLoop> loop_ = makeEventLoop();
  Channel channel_;
  AddressedNetwork* network_ = nullptr;
  std::vector<proto::Command> commands_;
  proto::Phase phase_ = proto::RUNNING;
  News news_;
  bool dismissed_ = false;
};

}  // namespace

std::string hostName() {
  utsname names{};
  ::uname(&names);
  return names.nodename;
}

Layout layoutOf(const Topology& topology, const proto::Size& size) {
  return {topology,
          {size.epoch(),
           size.workers(),
           size.threads(),
           {size.parallelism().begin(), size.parallelism().end()},
           size.revision()}};
}

Worker::Worker(const Topology& topology, Setup setup, std::vector<FileDescriptor> channels)
    : setup_(std::move(setup)) {
  topology.config.limits.enforce();
  keepMemoryForFrames();
  if (!setup_.listen.empty() || channels.size() > 1) {
    hub_ = std::make_unique<ZmqHub>(setup_.size.threads(), setup_.keys);
  }
  for (uint32_t thread = 0; thread < channels.size(); ++thread) {
    threads_.emplace_back(
        [&topology, thread, this, socket = std::move(channels[thread])]() mutable {
          LoopRunner(topology, std::move(socket)).run(setup_, thread, hub_.get());
        });
  }
}

}  // namespace millrace
