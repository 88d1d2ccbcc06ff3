#include "deploy/control/survey.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <thread>

#include "topology/metrics/totals.h"

namespace millrace {
namespace {

constexpr size_t kMostAtOnce = 32;

Result<proto::Status> ask(Scheduler& scheduler, const Placement& process,
                          const std::string& token) {
  if (process.url.empty())
    return Error{process.trouble.empty() ? "it has not started yet" : process.trouble};
  const Result<std::string> answer = scheduler.ask(process, token, "/api/status");
  if (!answer) return process.trouble.empty() ? answer.error() : Error{process.trouble};
  proto::Status status;
  if (!status.ParseFromString(*answer)) return Error{process.url + " is not a Millrace worker"};
  return status;
}

std::vector<Result<proto::Status>> askAll(Scheduler& scheduler,
                                          const std::vector<Placement>& processes,
                                          const std::string& token) {
  std::vector<Result<proto::Status>> answers(processes.size());
  std::atomic<size_t> next = 0;
  const auto askSome = [&] {
    for (size_t index = 0; (index = next++) < processes.size();)
      answers[index] = ask(scheduler, processes[index], token);
  };
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < std::min(processes.size(), kMostAtOnce))
    helpers.emplace_back(askSome);
  askSome();
  helpers.clear();
  return answers;
}

bool isRetired(const proto::Record& record, const proto::Status& answer) {
  return std::ranges::count(record.retired_incarnations(), answer.incarnation()) > 0;
}

}  // namespace

Result<proto::Status> survey(Scheduler& scheduler, const Stored& stored) {
  const proto::Record& record = stored.record;
  const Result<std::vector<Placement>> processes = scheduler.placements(record.name());
  if (!processes) return processes.error();
  std::map<uint32_t, proto::WorkerStatus> workers;
  for (uint32_t index = 0; index < record.size().workers(); ++index) {
    workers[index].set_state(proto::WorkerStatus::UNREACHABLE);
    workers[index].set_trouble("it has not been placed yet");
  }
  proto::Status whole;
  *whole.mutable_report() = record.retired();
  const auto answers = askAll(scheduler, *processes, stored.secrets.token());
  for (size_t number = 0; number < answers.size(); ++number) {
    const Placement& process = (*processes)[number];
    const Result<proto::Status>& answer = answers[number];
    for (auto& [index, worker] : workers) {
      if (process.worker.value_or(index) != index ||
          worker.state() != proto::WorkerStatus::UNREACHABLE)
        continue;
      worker.set_host(process.host);
      worker.set_url(process.url);
      worker.set_trouble(answer ? "it has not started yet" : answer.error().message);
    }
    if (!answer) continue;
    if (whole.components().empty() || answer->size().epoch() == record.size().epoch()) {
      *whole.mutable_components() = answer->components();
      *whole.mutable_edges() = answer->edges();
    }
    if (!isRetired(record, *answer)) addReport(*whole.mutable_report(), answer->report());
    for (const proto::WorkerStatus& told : answer->workers()) {
      proto::WorkerStatus& worker = workers[told.index()] = told;
      worker.set_url(process.url);
      if (!process.host.empty()) worker.set_host(process.host);
    }
  }
  whole.set_name(record.name());
  whole.set_paused(record.paused());
  *whole.mutable_size() = record.size();
  for (auto& [index, worker] : workers) (*whole.add_workers() = worker).set_index(index);
  return whole;
}

void keepSurplusCounts(Scheduler& scheduler, Stored& stored) {
  proto::Record& record = stored.record;
  Result<std::vector<Placement>> processes = scheduler.placements(record.name());
  if (!processes) return;
  std::erase_if(*processes, [&](const Placement& process) {
    return process.worker.value_or(0) < record.size().workers();
  });
  std::vector<uint64_t> incarnations;
  for (Result<proto::Status>& answer : askAll(scheduler, *processes, stored.secrets.token())) {
    if (!answer) continue;
    incarnations.push_back(answer->incarnation());
    if (isRetired(record, *answer)) continue;
    // One entry for each component keeps the record small.
    for (proto::TaskReport& task : *answer->mutable_report()->mutable_tasks()) {
      task.set_task(0);
      task.set_worker(record.size().workers());
    }
    answer->mutable_report()->clear_failures();
    addReport(*record.mutable_retired(), answer->report());
  }
  retire(*record.mutable_retired());
  record.mutable_retired_incarnations()->Assign(incarnations.begin(), incarnations.end());
}

}  // namespace millrace
