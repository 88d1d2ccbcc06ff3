#include "topology/metrics/totals.h"

#include <algorithm>
#include <map>

#include "topology/metrics/failure_log.h"

namespace millrace {
namespace {

// Adds each of `parts` to the element of `totals` with the same key, or else appends it.
template <class List, class Key, class Add>
void mergeBy(List& totals, const List& parts, Key key, Add add) {
  std::map<decltype(key(parts[0])), int> positions;
  for (int index = 0; index < totals.size(); ++index) positions[key(totals[index])] = index;
  for (const auto& part : parts) {
    const auto [position, isNew] = positions.emplace(key(part), totals.size());
    if (isNew) {
      *totals.Add() = part;
    } else {
      add(totals[position->second], part);
    }
  }
}

template <class List>
void addCounts(List& totals, const List& parts) {
  mergeBy(
      totals, parts, [](const auto& count) { return std::pair(count.name(), count.event()); },
      [](auto& total, const auto& part) {
        total.set_count(total.count() + part.count());
        total.set_per_second(total.per_second() + part.per_second());
      });
}

void addHistogram(proto::Histogram& total, const proto::Histogram& part) {
  total.mutable_buckets()->Resize(std::max(total.buckets_size(), part.buckets_size()), 0);
  for (int bucket = 0; bucket < part.buckets_size(); ++bucket) {
    total.set_buckets(bucket, total.buckets(bucket) + part.buckets(bucket));
  }
  total.set_seconds(total.seconds() + part.seconds());
}

template <class List>
void keepNewest(List& list, size_t most) {
  std::sort(list.pointer_begin(), list.pointer_end(), [](const auto* left, const auto* right) {
    return left->unix_milliseconds() > right->unix_milliseconds();
  });
  while (list.size() > static_cast<int>(most)) list.RemoveLast();
}

void addFailures(proto::FailureGroup& total, const proto::FailureGroup& part) {
  const uint64_t count = total.count() + part.count();
  auto recent = total.recent();
  recent.MergeFrom(part.recent());
  keepNewest(recent, FailureLog::kMostCases);
  if (part.unix_milliseconds() > total.unix_milliseconds()) total = part;
  total.set_count(count);
  *total.mutable_recent() = std::move(recent);
}

void addRecent(proto::Recent& total, const proto::Recent& part) {
  total.set_executed(total.executed() + part.executed());
  total.set_emitted(total.emitted() + part.emitted());
  total.set_acked(total.acked() + part.acked());
  total.set_failed(total.failed() + part.failed());
  total.set_timed_out(total.timed_out() + part.timed_out());
  total.set_received(total.received() + part.received());
  total.set_accepted(total.accepted() + part.accepted());
  total.set_dead_lettered(total.dead_lettered() + part.dead_lettered());
  addHistogram(*total.mutable_latency(), part.latency());
  total.set_capacity(std::max(total.capacity(), part.capacity()));
  total.set_thread_load(std::max(total.thread_load(), part.thread_load()));
}

}  // namespace

void addTask(proto::TaskReport& total, const proto::TaskReport& task) {
  total.set_executed(total.executed() + task.executed());
  total.set_emitted(total.emitted() + task.emitted());
  total.set_acked(total.acked() + task.acked());
  total.set_failed(total.failed() + task.failed());
  total.set_timed_out(total.timed_out() + task.timed_out());
  total.set_late(total.late() + task.late());
  total.set_discarded(total.discarded() + task.discarded());
  total.set_received(total.received() + task.received());
  total.set_accepted(total.accepted() + task.accepted());
  total.set_dead_lettered(total.dead_lettered() + task.dead_lettered());
  total.set_given_back(total.given_back() + task.given_back());
  total.set_retried(total.retried() + task.retried());
  total.set_held_back_seconds(total.held_back_seconds() + task.held_back_seconds());
  total.set_full_seconds(total.full_seconds() + task.full_seconds());
  total.set_broker_clients(total.broker_clients() + task.broker_clients());
  total.set_connected(total.connected() + task.connected());
  if (task.has_recent()) addRecent(*total.mutable_recent(), task.recent());
  addCounts(*total.mutable_streams(), task.streams());
  addCounts(*total.mutable_rules(), task.rules());
  addHistogram(*total.mutable_latency(), task.latency());
  total.set_open_tasks(total.open_tasks() + task.open_tasks());
  total.set_pending(total.pending() + task.pending());
  total.set_oldest_pending_seconds(
      std::max(total.oldest_pending_seconds(), task.oldest_pending_seconds()));
  if (!task.held_back().empty()) total.set_held_back(task.held_back());
}

void addReport(proto::Report& total, const proto::Report& report) {
  mergeBy(
      *total.mutable_tasks(), report.tasks(),
      [](const auto& task) { return std::tuple(task.component(), task.task(), task.worker()); },
      addTask);
  auto& failures = *total.mutable_failures();
  mergeBy(
      failures, report.failures(), [](const auto& group) { return group.cause(); }, addFailures);
  keepNewest(failures, FailureLog::kMostCauses);
}

void forgetRates(proto::Report& report) {
  for (proto::TaskReport& task : *report.mutable_tasks()) {
    task.clear_recent();
    for (proto::NamedCount& stream : *task.mutable_streams()) stream.clear_per_second();
  }
}

void forgetBodies(proto::Report& report) {
  for (proto::FailureGroup& group : *report.mutable_failures()) {
    for (proto::FailureCase& one : *group.mutable_recent()) one.clear_body();
  }
}

void retire(proto::Report& report) {
  forgetRates(report);
  for (proto::TaskReport& task : *report.mutable_tasks()) {
    if (task.is_spout()) task.set_given_back(task.given_back() + task.pending());
    task.clear_open_tasks();
    task.clear_pending();
    task.clear_oldest_pending_seconds();
    task.clear_held_back();
    task.clear_is_full();
    task.clear_broker_clients();
    task.clear_connected();
  }
}

proto::TaskReport spoutTotal(const proto::Report& report) {
  proto::TaskReport total;
  for (const proto::TaskReport& task : report.tasks()) {
    if (task.is_spout()) addTask(total, task);
  }
  return total;
}

}  // namespace millrace
