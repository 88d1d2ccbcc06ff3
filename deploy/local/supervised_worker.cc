#include "deploy/local/supervised_worker.h"

#include <fmt/core.h>

#include <algorithm>

#include "topology/base/log.h"
#include "topology/metrics/totals.h"

namespace millrace {

using std::chrono::milliseconds;
using std::chrono::seconds;

SupervisedWorker::SupervisedWorker(EventLoop& loop, const Setup& setup, uint32_t index)
    : loop_(loop), setup_(setup), index_(index), restartTimer_(loop.timer([this] {
        if (setup_.command.phase() == proto::RUNNING) start();
      })) {
  start();
}

SupervisedWorker::~SupervisedWorker() {
  loops_.clear();
  if (process_) process_->reap(seconds(2));
}

void SupervisedWorker::start() {
  std::vector<FileDescriptor> farEnds;
  std::vector<int> numbers;
  for (uint32_t thread = 0; thread < setup_.layout.threads(); ++thread) {
    auto [near, far] = Channel::socketPair();
    numbers.push_back(far.get());
    farEnds.push_back(std::move(far));
    Loop& loop = loops_.emplace_back();
    const auto received = [&loop](const std::string& message) {
      loop.owesReport = !loop.report.emplace().ParseFromString(message);
    };
    loop.channel = std::make_unique<Channel>(loop_, std::move(near),
                                             Channel::Handler{received, [this] { onDeath(); }});
  }
  const auto makeWorker = [&] {
    return std::make_unique<Worker>(setup_.topology, setup_.layout, index_, setup_.addresses,
                                    std::move(farEnds));
  };
  if (setup_.isChildProcess) {
    process_.emplace(numbers, [&] {
      log::setProcessName(fmt::format("worker {}", index_));
      makeWorker();
    });
    log::info(fmt::format("worker {} started, pid {}", index_, process_->pid()));
  } else {
    threads_ = makeWorker();
  }
  startedAt_ = loop_.now();
  tell(true);
}

void SupervisedWorker::onDeath() {
  for (Loop& loop : loops_) {
    if (loop.report) addReport(retired_, *loop.report);
  }
  retire(retired_);
  loops_.clear();
  const std::string end = process_ ? process_->reap(milliseconds(200)) : "ended";
  // The first restart is at once. A worker that keeps dying is given ever longer pauses.
  if (loop_.now() - startedAt_ > seconds(10)) restartPause_ = {};
  const bool restarts = setup_.command.phase() == proto::RUNNING;
  log::warn(fmt::format("worker {} {}{}", index_, end, restarts ? "; restarting it" : ""));
  restartTimer_->start(restartPause_);
  restartPause_ = std::clamp<Duration>(restartPause_ * 2, milliseconds(50), seconds(2));
}

void SupervisedWorker::tell(bool isNew) {
  const std::string command = setup_.command.SerializeAsString();
  for (Loop& loop : loops_) {
    if (!std::exchange(loop.owesReport, true) || isNew) loop.channel->send(command);
  }
}

std::vector<const proto::Report*> SupervisedWorker::reports() const {
  std::vector<const proto::Report*> all;
  all.reserve(loops_.size());
  for (const Loop& loop : loops_) all.push_back(loop.report ? &*loop.report : nullptr);
  return all;
}

}  // namespace millrace
