#include "deploy/status_json.h"

#include "deploy/figures.h"
#include "deploy/outline.h"
#include "topology/base/json_object.h"
#include "topology/metrics/totals.h"

namespace millrace {
namespace {

using Task = proto::TaskReport;

template <class Items, class ToJson>
std::vector<std::string> each(const Items& items, ToJson toJson) {
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (const auto& item : items) texts.push_back(toJson(item));
  return texts;
}

std::string latencyJson(const proto::Histogram& durations) {
  if (!quantile(durations, 0.5)) return "null";
  return JsonObject()
      .value("p50", *quantile(durations, 0.5))
      .value("p95", *quantile(durations, 0.95))
      .value("p99", *quantile(durations, 0.99))
      .json();
}

std::string recentJson(const Task& total) {
  const proto::Recent& recent = total.recent();
  JsonObject object;
  if (total.is_spout()) {
    object.value("received", recent.received())
        .value("accepted", recent.accepted())
        .value("dead_lettered", recent.dead_lettered());
  } else {
    object.value("executed", recent.executed()).value("capacity", recent.capacity());
  }
  return object.value("emitted", recent.emitted())
      .value("acked", recent.acked())
      .value("failed", recent.failed())
      .value("timed_out", recent.timed_out())
      .raw("latency_seconds", latencyJson(recent.latency()))
      .json();
}

JsonObject& addCounts(JsonObject& object, const Task& total) {
  if (total.is_spout()) {
    object.value("received", total.received())
        .value("accepted", total.accepted())
        .value("dead_lettered", total.dead_lettered())
        .value("given_back", total.given_back())
        .value("retried", total.retried());
  } else {
    object.value("executed", total.executed());
  }
  return object.value("acked", total.acked())
      .value("failed", total.failed())
      .value("timed_out", total.timed_out())
      .value("pending", total.pending());
}

JsonObject& addTimes(JsonObject& object, const Task& total) {
  if (total.is_spout()) object.value("oldest_pending_seconds", total.oldest_pending_seconds());
  return object.raw("latency_seconds", latencyJson(total.latency()))
      .raw("recent", recentJson(total));
}

std::string taskJson(const Task& task) {
  JsonObject object;
  object.text("component", task.component())
      .value("task", task.task())
      .value("worker", task.worker())
      .value("open", task.open_tasks() > 0)
      .value("emitted", task.emitted())
      .value("discarded", task.discarded());
  return addCounts(object, task).json();
}

std::string streamJson(const proto::NamedCount& stream) {
  return JsonObject()
      .text("name", stream.name())
      .value("emitted", stream.count())
      .value("per_second", stream.per_second())
      .json();
}

std::string ruleJson(const proto::NamedCount& rule) {
  return JsonObject()
      .text("name", rule.name())
      .text("event", rule.event())
      .value("count", rule.count())
      .json();
}

std::string componentJson(const proto::ComponentInfo& info, const Task& total,
                          const proto::Status& status) {
  JsonObject object;
  object.text("id", info.id())
      .text("kind", info.is_spout() ? "spout" : "bolt")
      .text("type", info.type())
      .value("parallelism", info.tasks())
      .value("open_tasks", total.open_tasks())
      .value("emitted", total.emitted())
      .value("discarded", total.discarded())
      .value("rejected", rejectedBy(total, status).count());
  return addTimes(addCounts(object, total), total)
      .text("broker", brokerStateOf(total))
      .text("held_back", total.held_back())
      .value("held_back_seconds", total.held_back_seconds())
      .value("full_seconds", total.full_seconds())
      .list("streams", each(total.streams(), streamJson))
      .list("rules", each(total.rules(), ruleJson))
      .json();
}

std::string edgeJson(const proto::EdgeInfo& edge) {
  return JsonObject()
      .text("from", edge.from())
      .text("stream", edge.stream())
      .raw("to", edge.to().empty() ? "null" : jsonString(edge.to()))
      .text("grouping", edge.grouping())
      .json();
}

std::string workerJson(const proto::WorkerStatus& worker) {
  return JsonObject()
      .value("index", worker.index())
      .text("host", worker.host())
      .value("pid", worker.pid())
      .text("state", stateOf(worker))
      .text("trouble", worker.trouble())
      .value("restarts", worker.restarts())
      .value("links", worker.links())
      .text("url", worker.url())
      .json();
}

std::string caseJson(const proto::FailureCase& one) {
  JsonObject object;
  object.text("message_id", one.message_id())
      .value("attempt", one.attempt())
      .text("host", one.host())
      .text("reason", one.reason())
      .value("unix_milliseconds", one.unix_milliseconds());
  if (one.item() >= 0) object.value("item", one.item());
  if (!one.body().empty()) object.text("body", one.body());
  return object.json();
}

std::string failureJson(const proto::FailureGroup& group) {
  return JsonObject()
      .text("cause", group.cause())
      .value("count", group.count())
      .text("component", group.component())
      .text("rule", group.rule())
      .text("reason", group.reason())
      .value("timed_out", group.timed_out())
      .list("recent", each(group.recent(), caseJson))
      .json();
}

std::string bottleneckJson(const std::optional<Bottleneck>& found) {
  if (!found) return "null";
  return JsonObject().text("component", found->component).text("reason", found->reason).json();
}

}  // namespace

std::string statusJson(const proto::Status& status, bool brief) {
  Task sources = spoutTotal(status.report());
  sources.set_is_spout(true);
  JsonObject totals;
  addCounts(totals, sources);
  JsonObject object;
  object.text("name", status.name())
      .text("state", stateOf(status))
      .value("revision", status.size().revision())
      .value("epoch", status.size().epoch())
      .value("worker_count", status.size().workers())
      .raw("totals", totals.json());
  if (brief) return object.json();
  const std::vector<Task> components = byComponent(status);
  auto info = status.components().begin();
  return addTimes(object, sources)
      .value("active", !status.paused())
      .raw("bottleneck", bottleneckJson(findBottleneck(components)))
      .list("components",
            each(components,
                 [&](const Task& total) { return componentJson(*info++, total, status); }))
      .list("workers", each(status.workers(), workerJson))
      .list("edges", each(status.edges(), edgeJson))
      .list("tasks", each(status.report().tasks(), taskJson))
      .list("failures", each(status.report().failures(), failureJson))
      .json();
}

}  // namespace millrace
