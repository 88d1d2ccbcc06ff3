#include "tests/support/simulated_cluster.h"

#include <algorithm>

#include "topology/metrics/totals.h"

namespace millrace::test {
namespace {

// The time that a loop's own work seems to take. Each look at it adds a step.
struct WorkTime {
  const TimePoint* clock = nullptr;
  TimePoint last;
  Duration step{};
};
thread_local WorkTime workTime;

TimePoint readWorkTime() {
  return workTime.last = std::max(workTime.last + workTime.step, *workTime.clock);
}

// While nothing is strained, a loop seems to have been waiting for ever.
TimePoint readPreciseTime() {
  return workTime.step > Duration::zero() ? readWorkTime() : TimePoint();
}

}  // namespace

SimulatedCluster::SimulatedCluster(Topology topology, Size size, uint64_t seed)
    : topology_(std::move(topology)), size_(std::move(size)), random_(seed) {
  workTime = {&clock_};
  for (uint32_t worker = 0; worker < size_.workers; ++worker) start(worker);
}

void SimulatedCluster::setStrained(bool strained) {
  workTime.step = std::chrono::microseconds(strained ? 70 : 0);
}

void SimulatedCluster::start(uint32_t worker) {
  for (LoopId id = worker * size_.threads; id < (worker + 1) * size_.threads; ++id) {
    const auto [entry, isNew] = nodes_.try_emplace(id, clock_);
    if (!isNew) continue;
    Node& node = entry->second;
    node.epoch = size_.epoch;
    node.executor.emplace(topology_, Layout(topology_, size_), node.loop,
                          Executor::Setup{.self = id,
                                          .network = network_.attach(id),
                                          .host = "worker " + std::to_string(worker),
                                          .logsFailures = false,
                                          .clocks = {readWorkTime, readPreciseTime}});
    node.executor->setActive(true);
  }
}

void SimulatedCluster::kill(uint32_t worker) {
  std::erase_if(nodes_, [&](const auto& entry) { return entry.first / size_.threads == worker; });
  clock_ += std::chrono::milliseconds(1);
}

void SimulatedCluster::rescale(uint32_t workers, std::map<std::string, uint32_t> parallelism,
                               Duration spread) {
  const uint32_t before = size_.workers;
  size_ = {size_.epoch + 1, workers, size_.threads, std::move(parallelism)};
  for (auto& [id, node] : nodes_)
    node.hearsAt = clock_ + Duration(random_() % (spread.count() + 1));
  for (uint32_t worker = before; worker < workers; ++worker) start(worker);
}

bool SimulatedCluster::isSettled() const {
  return std::ranges::all_of(nodes_, [&](const auto& entry) {
    return entry.second.epoch == size_.epoch && entry.second.executor->isSettled();
  });
}

void SimulatedCluster::dismissSurplus() {
  const auto surplus = nodes_.lower_bound(size_.workers * size_.threads);
  const auto isDrained = [](const auto& entry) { return entry.second.executor->isDrained(); };
  if (surplus == nodes_.end() || !isSettled() || !std::all_of(surplus, nodes_.end(), isDrained))
    return;
  std::for_each(surplus, nodes_.end(), [](auto& entry) { entry.second.executor->close(); });
  nodes_.erase(surplus, nodes_.end());
}

TimePoint SimulatedCluster::nextEvent(LoopId id, const Node& node) const {
  if (node.executor->hasWork()) return clock_;
  return std::min({node.loop.nextDue(), network_.nextArrival(id), node.hearsAt});
}

void SimulatedCluster::step(TimePoint deadline) {
  std::vector<Node*> due;
  TimePoint next = deadline;
  for (auto& [id, node] : nodes_) {
    const TimePoint event = nextEvent(id, node);
    next = std::min(next, event);
    if (event <= clock_) due.push_back(&node);
  }
  clock_ = std::max(next, clock_ + std::chrono::microseconds(5));
  if (due.empty()) return;
  Node& node = *due[random_() % due.size()];
  if (node.hearsAt <= clock_) {
    node.hearsAt = TimePoint::max();
    node.epoch = size_.epoch;
    node.executor->rescale(Layout(topology_, size_));
  }
  node.executor->turn();
  if (!node.executor->abortReason().empty()) throw std::runtime_error(node.executor->abortReason());
  dismissSurplus();
}

bool SimulatedCluster::runUntil(const std::function<bool()>& holds, Duration limit) {
  for (const TimePoint deadline = clock_ + limit; !holds(); step(deadline)) {
    if (clock_ >= deadline) return false;
  }
  return true;
}

proto::Report SimulatedCluster::report() const {
  proto::Report whole;
  for (const auto& [id, node] : nodes_) {
    proto::Report part;
    node.executor->report(part);
    addReport(whole, part);
  }
  return whole;
}

proto::TaskReport SimulatedCluster::total(std::string_view component) const {
  proto::TaskReport sum;
  const proto::Report whole = report();
  for (const proto::TaskReport& task : whole.tasks()) {
    if (task.component() == component) addTask(sum, task);
  }
  return sum;
}

}  // namespace millrace::test
