#include "deploy/kubernetes/kubernetes_scheduler.h"

#include <fmt/core.h>

#include <algorithm>

#include "deploy/cluster/relay.h"
#include "deploy/cluster/stored_form.h"
#include "deploy/kubernetes/objects.h"
#include "deploy/kubernetes/pods.h"
#include "topology/api/topology.h"
#include "topology/tracking/tuple_ids.h"

namespace millrace {
namespace {

namespace k8s = kubernetes;

// The server checks the objects anyway, and kubectl would first download all its schemas.
constexpr const char* kUnvalidated = "--validate=false";

std::string selectorOf(const std::string& name) {
  return fmt::format("--selector={}={}", k8s::kLabel, name);
}

JsonView ofKind(const std::vector<JsonView>& objects, std::string_view kind) {
  const auto found = std::ranges::find_if(
      objects, [&](const JsonView& object) { return object["kind"].text() == kind; });
  return found == objects.end() ? JsonView() : *found;
}

// It differs whenever the secrets do. A sum, since a map's order is not fixed.
std::string markOf(const proto::Secrets& secrets) {
  uint64_t sum = secrets.revision();
  for (const auto& [name, value] : secrets.variables()) sum += hashText(value, hashText(name));
  return fmt::format(" {:x}", sum);
}

class KubernetesScheduler final : public Scheduler {
 public:
  KubernetesScheduler(Kubectl kubectl, Hosting hosting)
      : kubectl_(std::move(kubectl)), hosting_(std::move(hosting)) {}

  Result<std::vector<std::string>> names() override {
    const auto maps = kubectl_.get({"configmaps", fmt::format("--selector={}", k8s::kLabel)});
    if (!maps) return maps.error();
    std::vector<std::string> found;
    for (const JsonView& map : *maps) {
      if (map["binaryData"]["record"]) found.push_back(map["metadata"]["name"].text());
    }
    return found;
  }

  // The version is the ConfigMap's, and then the mark of the secrets.
  Result<std::optional<Stored>> read(const std::string& name) override {
    const auto objects = kubectl_.get({"configmap/" + name, "secret/" + name});
    if (!objects) return objects.error();
    const JsonView map = ofKind(*objects, "ConfigMap");
    if (!k8s::isOurs(map)) return std::optional<Stored>();
    Result<Stored> stored =
        parseStored(fromBase64(map["binaryData"]["record"].text()),
                    fromBase64(ofKind(*objects, "Secret")["data"]["secrets"].text()));
    if (!stored) return Error{fmt::format("the ConfigMap {} {}", name, stored.error().message)};
    stored->version = map["metadata"]["resourceVersion"].text() + markOf(stored->secrets);
    return std::optional(*std::move(stored));
  }

  Result<Review> review(const Stored& next) override {
    const std::string& name = next.record.name();
    const auto objects = kubectl_.get({"configmap/" + name, "configmap/" + name + ".peers",
                                       "secret/" + name, "service/" + name, "statefulset/" + name});
    if (!objects) return objects.error();
    for (const JsonView& object : *objects) {
      if (k8s::isOurs(object)) continue;
      return Review{fmt::format(
          "the name \"{}\" is in use by a Kubernetes {} that is not Millrace's; choose a --name",
          name, object["kind"].text())};
    }
    const JsonView set = ofKind(*objects, "StatefulSet");
    const Hosting hosting = hosting_.over(k8s::hostingOf(set));
    Review review{k8s::objectionTo(next, hosting)};
    if (!review.objection.empty()) return review;
    // This finds what the API server would refuse, such as a user who may not write a Secret.
    if (const Result<> tried = apply(k8s::manifest(next, hosting), "server"); !tried) {
      return tried.error();
    }
    if (set) review.changes = hosting_.changesTo(k8s::hostingOf(set));
    return review;
  }

  // The ConfigMap is the compare-and-swap, and only its winner goes on to the Secret.
  Result<bool> write(const Stored& stored) override {
    const std::string version = stored.version.substr(0, stored.version.find(' '));
    const std::string map = k8s::recordMap(stored.record, version);
    const Result<std::string> swapped =
        version.empty() ? kubectl_.run({"create", kUnvalidated, "--filename=-"}, map)
                        : patch("configmap/" + stored.record.name(), map);
    if (!swapped) {
      const char* race = version.empty() ? "(AlreadyExists)" : "(Conflict)";
      if (swapped.error().message.find(race) != std::string::npos) return false;
      return swapped.error();
    }
    if (!stored.version.ends_with(markOf(stored.secrets))) {
      if (const Result<> applied = apply(k8s::secret(stored)); !applied) return applied.error();
    }
    if (!version.empty()) hurry(stored.record.name());
    return true;
  }

  Result<> arrange(const proto::Record& record) override {
    const std::string set = "statefulset/" + record.name();
    const auto found = kubectl_.get({set});
    if (!found) return found.error();
    const std::string network = k8s::peersMap(record) + k8s::service(record.name());
    if (found->empty()) return apply(network + k8s::statefulSet(record, hosting_));
    if (const auto patched = patch(set, k8s::statefulSetPatch(record, hosting_)); !patched) {
      return patched.error();
    }
    Result<> applied = apply(network);
    hurry(record.name());
    return applied;
  }

  Result<> remove(const std::string& name) override {
    const auto deleted =
        kubectl_.run({"delete", "statefulsets,services,secrets,configmaps", selectorOf(name)});
    return deleted ? Result<>() : deleted.error();
  }

  Result<std::vector<Placement>> placements(const std::string& name) override {
    const auto pods = kubectl_.get({"pods", selectorOf(name)});
    if (!pods) return pods.error();
    std::vector<Placement> all{
        {.trouble = "it has no pod; `kubectl describe statefulset " + name + "` may say why"}};
    for (const JsonView& pod : *pods) all.push_back(k8s::placementOf(pod));
    return all;
  }

  Result<std::string> ask(const Placement& process, const std::string& token,
                          const std::string& path) override {
    return kubectl_.run(
        {"create", fmt::format("--raw={}{}{}", process.id, kRelayedPrefix, path), "--filename=-"},
        token);
  }

  Result<> printLogs(const std::string& name, uint64_t lines, bool follow) override {
    return kubectl_.show({"logs", selectorOf(name), "--container=worker",
                          fmt::format("--tail={}", std::min<uint64_t>(lines, INT32_MAX)),
                          fmt::format("--follow={}", follow),
                          fmt::format("--max-log-requests={}", TopologyConfig::kMostWorkers)});
  }

 private:
  Result<std::string> patch(const std::string& object, const std::string& changes) const {
    return kubectl_.run({"patch", object, "--patch-file=/dev/stdin"}, changes);
  }

  // On the server, since otherwise kubectl would copy each object, secret or not, into an
  // annotation.
  Result<> apply(const std::string& objects, const std::string& dryRun = "none") const {
    const auto applied =
        kubectl_.run({"apply", "--server-side", kUnvalidated, "--field-manager=millrace",
                      "--force-conflicts", "--dry-run=" + dryRun, "--filename=-"},
                     objects);
    return applied ? Result<>() : applied.error();
  }

  // A kubelet refreshes a pod's volumes about once a minute, but at once when the pod changes. So
  // where this is not allowed, a change only takes longer.
  void hurry(const std::string& name) const {
    static_cast<void>(kubectl_.run({"annotate", "pods", selectorOf(name), "--overwrite",
                                    fmt::format("millrace/refresh={:x}", randomBits())}));
  }

  Kubectl kubectl_;
  Hosting hosting_;
};

}  // namespace

std::unique_ptr<Scheduler> makeKubernetesScheduler(Kubectl kubectl, Hosting hosting) {
  return std::make_unique<KubernetesScheduler>(std::move(kubectl), std::move(hosting));
}

}  // namespace millrace
