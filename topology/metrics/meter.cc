#include "topology/metrics/meter.h"

#include <algorithm>

namespace millrace {
namespace {

using Task = proto::TaskReport;

void fillRecent(Task& task, const Task& before, double seconds) {
  const auto rate = [&](auto counter) {
    return static_cast<double>((task.*counter)() - (before.*counter)()) / seconds;
  };
  proto::Recent& recent = *task.mutable_recent();
  recent.set_executed(rate(&Task::executed));
  recent.set_emitted(rate(&Task::emitted));
  recent.set_acked(rate(&Task::acked));
  recent.set_failed(rate(&Task::failed));
  recent.set_timed_out(rate(&Task::timed_out));
  recent.set_received(rate(&Task::received));
  recent.set_accepted(rate(&Task::accepted));
  recent.set_dead_lettered(rate(&Task::dead_lettered));
  recent.set_capacity(rate(&Task::full_seconds));
  proto::Histogram& latency = *recent.mutable_latency() = task.latency();
  latency.set_seconds(latency.seconds() - before.latency().seconds());
  for (int bucket = 0; bucket < before.latency().buckets_size(); ++bucket) {
    latency.set_buckets(bucket, latency.buckets(bucket) - before.latency().buckets(bucket));
  }
  for (int index = 0; index < task.streams_size(); ++index) {
    const uint64_t earlier = index < before.streams_size() ? before.streams(index).count() : 0;
    proto::NamedCount& stream = *task.mutable_streams(index);
    stream.set_per_second(static_cast<double>(stream.count() - earlier) / seconds);
  }
}

// A bolt's tasks on one loop share a thread, so it is their sum that can't pass 1.
void fillCapacity(proto::Report& report, double seconds) {
  std::map<std::string_view, double> shares;
  double load = 0;
  for (const Task& task : report.tasks()) {
    const double share = task.is_spout() ? 0 : task.recent().latency().seconds() / seconds;
    shares[task.component()] += share;
    load += share;
  }
  for (Task& task : *report.mutable_tasks()) {
    proto::Recent& recent = *task.mutable_recent();
    recent.set_capacity(std::min(1.0, std::max(recent.capacity(), shares[task.component()])));
    recent.set_thread_load(std::min(1.0, load));
  }
}

}  // namespace

void Meter::measure(proto::Report& report, TimePoint now) {
  const double sinceLast = earlier_.empty() ? 0 : toSeconds(now - lastReport_);
  lastReport_ = now;
  while (earlier_.size() > 1 && now - earlier_[0].time > kWindow) earlier_.pop_front();
  const bool keeps = earlier_.empty() || now - earlier_.back().time >= std::chrono::seconds(1);
  if (keeps) earlier_.push_back({now});
  const Snapshot& oldest = earlier_.front();
  const double seconds = toSeconds(now - oldest.time);
  std::map<TaskKey, uint32_t> seen;
  for (Task& task : *report.mutable_tasks()) {
    const TaskKey key{task.component(), task.task(), seen[{task.component(), task.task(), 0}]++};
    task.set_full_seconds(fullSeconds_[key] += task.is_full() ? sinceLast : 0);
    if (keeps) earlier_.back().tasks[key] = task;
    if (seconds <= 0) continue;
    const auto before = oldest.tasks.find(key);
    fillRecent(task, before == oldest.tasks.end() ? Task::default_instance() : before->second,
               seconds);
  }
  if (seconds > 0) fillCapacity(report, seconds);
}

}  // namespace millrace
