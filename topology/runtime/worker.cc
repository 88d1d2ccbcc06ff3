#include "topology/runtime/worker.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <tuple>

#include "proto/control.pb.h"
#include "topology/runtime/channel.h"
#include "topology/runtime/executor.h"

namespace millrace {
namespace {

std::string hostName() {
  utsname names{};
  ::uname(&names);
  return names.nodename;
}

// Ties one executor to its supervisor. It reports when asked, and at once when there is news.
class LoopRunner {
 public:
  explicit LoopRunner(FileDescriptor socket)
      : channel_(
            *loop_, std::move(socket),
            {[this](const std::string& message) { asked_ = command_.ParseFromString(message); },
             [this] { dismissed_ = true; }}) {}

  void run(const Topology& topology, const Layout& layout, LoopId self, ZmqHub* hub) {
    try {
      Executor executor(topology, layout, *loop_,
                        {self, hub != nullptr ? hub->join(self, *loop_) : nullptr,
                         fmt::format("{} worker {}", hostName(), layout.workerOf(self))});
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
  using News = std::tuple<bool, size_t, bool>;

  void serve(Executor& executor) {
    executor.turn();
    if (asked_ && obeyed_ != command_.phase()) {
      obeyed_ = command_.phase();
      executor.setActive(obeyed_ == proto::RUNNING);
      if (obeyed_ == proto::CLOSING) executor.close();
      // Only after a turn is it known whether the tasks have more to do.
      executor.turn();
    }
    const bool complete = obeyed_ == proto::CLOSING
                              ? !executor.isBusy()
                              : obeyed_ == proto::DRAINING && executor.isDrained();
    const News news{complete, executor.finishedSpouts(), !executor.abortReason().empty()};
    if (std::exchange(news_, news) == news && !asked_) return;
    if (asked_ && obeyed_ != command_.phase()) return;
    asked_ = false;
    proto::Report report;
    executor.report(report);
    report.set_phase(obeyed_.value_or(proto::RUNNING));
    report.set_phase_is_complete(complete);
    channel_.send(report.SerializeAsString());
  }

  std::unique_ptr<EventLoop> loop_ = makeEventLoop();
  Channel channel_;
  proto::Command command_;
  std::optional<proto::Phase> obeyed_;
  News news_;
  bool asked_ = false;
  bool dismissed_ = false;
};

}  // namespace

Worker::Worker(const Topology& topology, const Layout& layout, uint32_t index,
               std::vector<std::string> addresses, std::vector<FileDescriptor> channels) {
  if (layout.loops() > 1) hub_ = std::make_unique<ZmqHub>(layout, std::move(addresses));
  LoopId self = index * layout.threads();
  for (FileDescriptor& channel : channels) {
    threads_.emplace_back([&topology, layout, self, this, socket = std::move(channel)]() mutable {
      LoopRunner(std::move(socket)).run(topology, layout, self, hub_.get());
    });
    ++self;
  }
}

}  // namespace millrace
