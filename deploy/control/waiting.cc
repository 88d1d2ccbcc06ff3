#include "deploy/control/waiting.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "deploy/outline.h"

namespace millrace {
namespace {

using WorkerStatus = proto::WorkerStatus;

std::string describe(const WorkerStatus& worker) {
  return fmt::format("worker {}{}{} is {}{}{}", worker.index(), worker.host().empty() ? "" : " on ",
                     worker.host(), stateOf(worker), worker.trouble().empty() ? "" : ": ",
                     worker.trouble());
}

// Empty when all is well. An error if a worker has failed.
Result<std::string> whatIsLacking(const proto::Status& status, const WorkerCondition& holds) {
  std::vector<std::string> lacking;
  for (const WorkerStatus& worker : status.workers()) {
    if (holds(worker)) continue;
    if (worker.state() == WorkerStatus::FAILED && worker.revision() == status.size().revision()) {
      return Error{describe(worker)};
    }
    lacking.push_back(describe(worker));
  }
  return fmt::format("{}", fmt::join(lacking, "; "));
}

}  // namespace

Result<> awaitWorkers(const Wait& wait, const WorkerCondition& holds,
                      const std::function<Sighting()>& look) {
  const TimePoint began = Clock::now();
  for (std::string told;;) {
    const auto [status, isFinal] = look();
    if (!status && isFinal) return status.error();
    const Result<std::string> lacking =
        status ? whatIsLacking(*status, holds) : status.error().message;
    if (!lacking) return lacking.error();
    if (lacking->empty()) return {};
    const Duration waited = Clock::now() - began;
    if (waited >= wait.patience) {
      return Error{fmt::format("{} did not {} within {:g} s: {}", wait.topology, wait.goal,
                               toSeconds(wait.patience), *lacking)};
    }
    if (waited > std::chrono::seconds(1) && std::exchange(told, *lacking) != *lacking) {
      wait.progress(fmt::format("waiting for it to {}: {}", wait.goal, *lacking));
    }
    std::this_thread::sleep_for(std::clamp<Duration>(waited / 5, std::chrono::milliseconds(20),
                                                     std::chrono::milliseconds(500)));
  }
}

}  // namespace millrace
