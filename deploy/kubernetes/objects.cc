#include "deploy/kubernetes/objects.h"

#include <fmt/format.h>

#include <algorithm>

#include "deploy/cluster/stored_form.h"
#include "topology/base/text.h"

namespace millrace::kubernetes {
namespace {

using fmt::arg;

constexpr size_t kLargestMap = size_t{1} << 20;
constexpr uint32_t kFirstLoopPort = kHttpPort + 1;
constexpr uint32_t kMillicoresForEachThread = 250;
constexpr std::string_view kMemoryNote = "millrace/memory-mb";

// Workers must find each other before they are ready.
constexpr std::string_view kService = R"(spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{{label}: "{name}"}}
  ports: [{{name: http, port: {port}}}]
)";

// The volume is one projection, which the kubelet replaces whole when any of its sources changes.
constexpr std::string_view kStatefulSet = R"(  annotations: {{{note}: "{memory}"}}
spec:
  replicas: {workers}
  serviceName: "{name}"
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{{label}: "{name}"}}
  template:
    metadata:
      labels: {{{label}: "{name}"}}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {{type: RuntimeDefault}}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{{label}: "{name}"}}
      volumes:
        - name: topology
          projected:
            defaultMode: 288 # 0440
            sources:
              - configMap: {{name: "{name}"}}
              - configMap: {{name: "{name}.peers"}}
              - secret: {{name: "{name}"}}
      containers:
        - name: worker
          image: {image}
          command: [millrace]
          args: {arguments}
          env:
            - name: WORKER_INDEX
              valueFrom:
                fieldRef: {{fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']"}}
          ports: [{{name: http, containerPort: {port}}}]
          volumeMounts: [{{name: topology, mountPath: /etc/millrace, readOnly: true}}]
          resources:
            requests: {{cpu: {millicores}m, memory: {memory}Mi}}
          readinessProbe:
            httpGet: {{path: /readyz, port: http}}
            periodSeconds: 2
          livenessProbe:
            httpGet: {{path: /healthz, port: http}}
            timeoutSeconds: 5
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {{drop: [ALL]}}
)";

std::string head(std::string_view kind, const std::string& name, std::string_view suffix = {}) {
  return fmt::format(
      "---\napiVersion: {}\nkind: {}\nmetadata:\n  name: \"{}{}\"\n  labels: {{{}: \"{}\"}}\n",
      kind == "StatefulSet" ? "apps/v1" : "v1", kind, name, suffix, kLabel, name);
}

std::string argumentsFor(uint32_t threads) {
  std::string all = fmt::format(
      R"list(["worker", "/etc/millrace", "--index", "$(WORKER_INDEX)", "--http", "0.0.0.0:{}")list",
      kHttpPort);
  for (uint32_t thread = 0; thread < threads; ++thread) {
    all += fmt::format(R"(, "--listen", "0.0.0.0:{}")", kFirstLoopPort + thread);
  }
  return all + "]";
}

// As a Service's name must be.
bool isDnsLabel(const std::string& name) {
  const auto fits = [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') || letter == '-';
  };
  return std::ranges::all_of(name, fits) && name.front() >= 'a' && name.back() != '-';
}

}  // namespace

std::string objectionTo(const Stored& stored, const Hosting& hosting) {
  if (!isDnsLabel(stored.record.name())) {
    return fmt::format(
        "Kubernetes does not take the name \"{}\"; choose a --name of small letters, digits and -, "
        "that begins with a letter and does not end with -",
        stored.record.name());
  }
  if (hosting.program.value_or("").empty()) {
    return "give an --image that has millrace; deploy/Containerfile builds one";
  }
  const size_t record = gzipped(stored.record).size();
  const size_t secrets = stored.secrets.ByteSizeLong();
  return objectionToSize(std::max(record, secrets), kLargestMap,
                         record > secrets ? "a ConfigMap" : "a Secret");
}

std::string recordMap(const proto::Record& record, const std::string& version) {
  return fmt::format("{}{}binaryData:\n  record: \"{}\"\n", head("ConfigMap", record.name()),
                     version.empty() ? "" : "  resourceVersion: " + jsonText(version) + "\n",
                     toBase64(gzipped(record)));
}

std::string secret(const Stored& stored) {
  return fmt::format("{}data:\n  secrets: \"{}\"\n", head("Secret", stored.record.name()),
                     toBase64(stored.secrets.SerializeAsString()));
}

std::string peersMap(const proto::Record& record) {
  std::string text = head("ConfigMap", record.name(), ".peers") + "data:\n  peers: |\n";
  for (uint32_t worker = 0; worker < record.size().workers(); ++worker) {
    for (uint32_t thread = 0; thread < record.size().threads(); ++thread) {
      text += fmt::format("    {0} {1} {2}-{0}.{2}:{3}\n", worker, thread, record.name(),
                          kFirstLoopPort + thread);
    }
  }
  return text;
}

std::string service(const std::string& name) {
  return head("Service", name) +
         fmt::format(kService, arg("label", kLabel), arg("name", name), arg("port", kHttpPort));
}

std::string statefulSet(const proto::Record& record, const Hosting& hosting) {
  const proto::Size& size = record.size();
  return head("StatefulSet", record.name()) +
         fmt::format(kStatefulSet, arg("label", kLabel), arg("name", record.name()),
                     arg("note", kMemoryNote), arg("workers", size.workers()),
                     arg("image", jsonText(hosting.program.value_or(""))), arg("port", kHttpPort),
                     arg("arguments", argumentsFor(size.threads())),
                     arg("millicores", size.threads() * kMillicoresForEachThread),
                     arg("memory", hosting.memoryMb.value_or(Hosting::kDefaultMemoryMb)));
}

std::string statefulSetPatch(const proto::Record& record, const Hosting& hosting) {
  std::string note;
  std::string container = "name: worker, args: " + argumentsFor(record.size().threads());
  if (hosting.program) container += ", image: " + jsonText(*hosting.program);
  if (const auto memory = hosting.memoryMb) {
    note = fmt::format("metadata: {{annotations: {{{}: \"{}\"}}}}\n", kMemoryNote, *memory);
    container += fmt::format(", resources: {{requests: {{memory: {}Mi}}}}", *memory);
  }
  return fmt::format("{}spec: {{replicas: {}, template: {{spec: {{containers: [{{{}}}]}}}}}}\n",
                     note, record.size().workers(), container);
}

std::string manifest(const Stored& stored, const Hosting& hosting) {
  const proto::Record& record = stored.record;
  return recordMap(record) + secret(stored) + peersMap(record) + service(record.name()) +
         statefulSet(record, hosting);
}

bool isOurs(const JsonView& object) {
  return static_cast<bool>(object["metadata"]["labels"][kLabel]);
}

Hosting hostingOf(const JsonView& statefulSet) {
  Hosting hosting{.memoryMb = parseNumber<uint64_t>(
                      statefulSet["metadata"]["annotations"][kMemoryNote].text())};
  for (const JsonView& container : statefulSet["spec"]["template"]["spec"]["containers"].items()) {
    if (container["name"].text() == "worker") hosting.program = container["image"].text();
  }
  return hosting;
}

}  // namespace millrace::kubernetes
