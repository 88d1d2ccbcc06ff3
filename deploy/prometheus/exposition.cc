#include "deploy/prometheus/exposition.h"

#include <fmt/format.h>

#include "deploy/figures.h"
#include "topology/base/text.h"
#include "topology/metrics/histogram.h"
#include "topology/metrics/totals.h"

namespace millrace {
namespace {

using Task = proto::TaskReport;

enum class Of { kSpouts, kBolts, kBoth };

struct TaskMetric {
  // One that ends in `_total` is a counter, and the others are gauges.
  std::string_view name;
  Of of;
  double (*read)(const Task&);
  std::string_view help;
};

template <auto kGetter>
double field(const Task& task) {
  return static_cast<double>((task.*kGetter)());
}

constexpr TaskMetric kTaskMetrics[] = {
    {"messages_received_total", Of::kSpouts, field<&Task::received>,
     "Messages taken from the source."},
    {"messages_accepted_total", Of::kSpouts, field<&Task::accepted>,
     "Messages whose work is all done."},
    {"messages_dead_lettered_total", Of::kSpouts, field<&Task::dead_lettered>,
     "Messages put on the dead-letter queue."},
    {"messages_given_back_total", Of::kSpouts, field<&Task::given_back>,
     "Messages returned to the source unfinished."},
    {"messages_retried_total", Of::kSpouts, field<&Task::retried>,
     "Attempts after a message's first."},
    {"messages_pending", Of::kSpouts, field<&Task::pending>,
     "Messages received and not yet settled."},
    {"oldest_pending_age_seconds", Of::kSpouts, field<&Task::oldest_pending_seconds>,
     "Age of the oldest attempt under way."},
    {"attempts_acked_total", Of::kSpouts, field<&Task::acked>,
     "Attempts whose whole tree was acked."},
    {"attempts_failed_total", Of::kSpouts, field<&Task::failed>,
     "Attempts that failed, timeouts apart."},
    {"attempts_timed_out_total", Of::kSpouts, field<&Task::timed_out>, "Attempts that timed out."},
    {"tuples_executed_total", Of::kBolts, field<&Task::executed>, "Tuples handed to the bolt."},
    {"tuples_acked_total", Of::kBolts, field<&Task::acked>, "Tuples that the bolt acked."},
    {"tuples_failed_total", Of::kBolts, field<&Task::failed>, "Tuples that the bolt failed."},
    {"tuples_timed_out_total", Of::kBolts, field<&Task::timed_out>,
     "Tuples that timed out while the bolt held them."},
    {"tuples_late_total", Of::kBolts, field<&Task::late>, "Answers that came after a timeout."},
    {"tuples_held", Of::kBolts, field<&Task::pending>, "Tuples that the bolt has yet to answer."},
    {"tuples_discarded_total", Of::kBoth, field<&Task::discarded>,
     "Tuples emitted on a stream that is wired to discard."},
    {"held_back_seconds_total", Of::kBoth, field<&Task::held_back_seconds>,
     "Time spent waiting for something outside, such as a broker."},
    {"full_seconds_total", Of::kBoth, field<&Task::full_seconds>,
     "Time in which a spout waited for the topology, or a bolt took no input."},
    {"capacity_ratio", Of::kBolts, [](const Task& task) { return task.recent().capacity(); },
     "How much of the last 5 seconds the bolt was busy or full."},
};

std::string label(std::string_view name, std::string_view value) {
  std::string text = fmt::format(",{}=\"", name);
  for (const char letter : printable(value)) {
    if (letter == '"' || letter == '\\') text += '\\';
    text += letter;
  }
  return text + '"';
}

std::string workerLabel(uint32_t worker) {
  return label("worker", fmt::to_string(worker));
}

std::string labelsOf(const Task& task) {
  return label("component", task.component()) + workerLabel(task.worker());
}

class Exposition {
 public:
  explicit Exposition(const std::string& topology)
      : topology_(label("topology", topology).substr(1)) {}

  void family(std::string_view name, std::string_view help, std::string_view type = {}) {
    if (type.empty()) type = name.ends_with("_total") ? "counter" : "gauge";
    name_ = name;
    text += fmt::format("# HELP millrace_{0} {1}\n# TYPE millrace_{0} {2}\n", name, help, type);
  }

  template <class Number>
  void sample(std::string_view labels, Number value, std::string_view suffix = {}) {
    text += fmt::format("millrace_{}{}{{{}{}}} {}\n", name_, suffix, topology_, labels, value);
  }

  // Every second bound is given, so each bucket is four times as wide as the one before.
  void histogram(const std::string& labels, const proto::Histogram& durations) {
    uint64_t count = 0;
    for (int bucket = 0; bucket < durations.buckets_size(); ++bucket) {
      count += durations.buckets(bucket);
      if (bucket % 2 != 0) continue;
      sample(labels + label("le", fmt::to_string(Histogram::boundInSeconds(bucket))), count,
             "_bucket");
    }
    sample(labels + label("le", "+Inf"), count, "_bucket");
    sample(labels, durations.seconds(), "_sum");
    sample(labels, count, "_count");
  }

  std::string text;

 private:
  std::string topology_;
  std::string_view name_;
};

void addTasks(Exposition& out, const proto::Report& report) {
  std::vector<std::string> labels;
  for (const Task& task : report.tasks())
    labels.push_back(labelsOf(task) + label("task", fmt::to_string(task.task())));
  for (const TaskMetric& metric : kTaskMetrics) {
    out.family(metric.name, metric.help);
    for (auto own = labels.begin(); const Task& task : report.tasks()) {
      const bool applies = metric.of != (task.is_spout() ? Of::kBolts : Of::kSpouts);
      if (applies) out.sample(*own, metric.read(task));
      ++own;
    }
  }
}

// These have many series each, so a component's tasks on one worker are added up.
void addComponents(Exposition& out, const proto::Status& status) {
  proto::Report report = status.report();
  for (Task& task : *report.mutable_tasks()) task.set_task(0);
  proto::Report sums;
  addReport(sums, report);
  out.family("tuples_emitted_total", "Tuples emitted on a stream.");
  for (const Task& sum : sums.tasks()) {
    for (const proto::NamedCount& stream : sum.streams())
      out.sample(labelsOf(sum) + label("stream", stream.name()), stream.count());
  }
  out.family("tuples_rejected_total", "Tuples emitted on a stream that nothing consumes.");
  for (const Task& sum : sums.tasks()) out.sample(labelsOf(sum), rejectedBy(sum, status).count());
  out.family("rule_events_total", "What a rule has matched, emitted and failed.");
  for (const Task& sum : sums.tasks()) {
    for (const proto::NamedCount& rule : sum.rules()) {
      out.sample(labelsOf(sum) + label("rule", rule.name()) + label("event", rule.event()),
                 rule.count());
    }
  }
  out.family("broker_connected",
             "1 if all of the component's tasks are connected to their broker.");
  for (const Task& sum : sums.tasks()) {
    if (sum.broker_clients() > 0)
      out.sample(labelsOf(sum), sum.connected() == sum.broker_clients() ? 1 : 0);
  }
  out.family("complete_latency_seconds", "From a spout's emit to the end of its tree.",
             "histogram");
  for (const Task& sum : sums.tasks()) {
    if (sum.is_spout()) out.histogram(labelsOf(sum), sum.latency());
  }
  out.family("execute_latency_seconds", "A bolt's own time for one tuple.", "histogram");
  for (const Task& sum : sums.tasks()) {
    if (!sum.is_spout()) out.histogram(labelsOf(sum), sum.latency());
  }
}

}  // namespace

std::string prometheusText(const proto::Status& status) {
  Exposition out(status.name());
  out.family("topology_active", "0 while the topology is deactivated.");
  out.sample("", status.paused() ? 0 : 1);
  out.family("worker_ready", "1 if the worker is running and waits for nothing outside.");
  for (const proto::WorkerStatus& worker : status.workers()) {
    out.sample(workerLabel(worker.index()), worker.state() == proto::WorkerStatus::READY ? 1 : 0);
  }
  out.family("worker_restarts_total", "Times that the worker died and was started again.");
  for (const proto::WorkerStatus& worker : status.workers())
    out.sample(workerLabel(worker.index()), worker.restarts());
  addTasks(out, status.report());
  addComponents(out, status);
  return std::move(out.text);
}

}  // namespace millrace
