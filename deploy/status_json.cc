#include "deploy/status_json.h"

#include <fmt/format.h>

#include "deploy/outline.h"
#include "topology/base/escape.h"
#include "topology/metrics/totals.h"

namespace millrace {
namespace {

// One JSON object, built a member at a time.
class Object {
 public:
  Object& raw(std::string_view name, std::string_view json) {
    members_.push_back(fmt::format("{}:{}", quoted(name), json));
    return *this;
  }
  Object& text(std::string_view name, std::string_view value) { return raw(name, quoted(value)); }
  template <class Value>
  Object& value(std::string_view name, Value number) {
    return raw(name, fmt::to_string(number));
  }
  Object& list(std::string_view name, const std::vector<std::string>& items) {
    return raw(name, fmt::format("[{}]", fmt::join(items, ",")));
  }
  std::string json() const { return fmt::format("{{{}}}", fmt::join(members_, ",")); }

 private:
  static std::string quoted(std::string_view text) {
    std::string out = "\"";
    appendJsonEscaped(out, text);
    return out + '"';
  }
  std::vector<std::string> members_;
};

Object& addSourceCounts(Object& object, const proto::TaskReport& total) {
  return object.value("received", total.received())
      .value("accepted", total.accepted())
      .value("dead_lettered", total.dead_lettered())
      .value("given_back", total.given_back())
      .value("retried", total.retried());
}

Object& addAnswers(Object& object, const proto::TaskReport& total) {
  return object.value("acked", total.acked())
      .value("failed", total.failed())
      .value("timed_out", total.timed_out())
      .value("pending", total.pending());
}

std::string componentJson(const proto::ComponentInfo& info, const proto::TaskReport& total) {
  Object object;
  object.text("id", info.id())
      .text("kind", info.is_spout() ? "spout" : "bolt")
      .text("type", info.type())
      .value("parallelism", info.tasks())
      .value("open_tasks", total.open_tasks())
      .value("emitted", total.emitted())
      .value("discarded", total.discarded());
  info.is_spout() ? addSourceCounts(object, total) : object.value("executed", total.executed());
  return addAnswers(object, total).json();
}

std::string workerJson(const proto::WorkerStatus& worker) {
  return Object()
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

}  // namespace

std::string statusJson(const proto::Status& status, bool brief) {
  const proto::TaskReport sources = spoutTotal(status.report());
  Object totals;
  addAnswers(addSourceCounts(totals, sources), sources);
  Object object;
  object.text("name", status.name())
      .text("state", stateOf(status))
      .value("revision", status.size().revision())
      .value("epoch", status.size().epoch())
      .value("worker_count", status.size().workers())
      .raw("totals", totals.json());
  if (brief) return object.json();
  std::vector<std::string> components;
  for (const proto::TaskReport& total : byComponent(status)) {
    components.push_back(
        componentJson(status.components(static_cast<int>(components.size())), total));
  }
  std::vector<std::string> workers;
  for (const proto::WorkerStatus& worker : status.workers()) workers.push_back(workerJson(worker));
  return object.list("components", components).list("workers", workers).json();
}

}  // namespace millrace
