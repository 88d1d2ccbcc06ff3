#include "tests/cluster/kubernetes_cluster.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "deploy/cluster/stored_form.h"
#include "deploy/http/client.h"
#include "tests/brokers/support/servers.h"

namespace millrace::test {
namespace {

constexpr std::string_view kServer = "https://localhost:6443";
constexpr std::string_view kEtcd = "http://127.0.0.1:2379";

// The namespace holds its pods to the strictest of Kubernetes' security standards.
constexpr const char* kNamespace = R"(
apiVersion: v1
kind: Namespace
metadata: {name: streams, labels: {pod-security.kubernetes.io/enforce: restricted}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: default}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: millrace}
rules:
  - apiGroups: ["", apps]
    resources: [configmaps, secrets, services, statefulsets]
    verbs: [get, list, watch, create, patch, delete]
  - {apiGroups: [""], resources: [pods], verbs: [get, list, patch]}
  - {apiGroups: [""], resources: [pods/proxy], verbs: [create]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: millrace}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: millrace}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: operator}]
)";

constexpr std::string_view kKubeconfig = R"(
apiVersion: v1
kind: Config
current-context: {2}
clusters:
  - {{name: test, cluster: {{server: "{0}", certificate-authority: "{1}"}}}}
  - {{name: absent, cluster: {{server: "https://127.0.0.1:1"}}}}
users:
  - {{name: admin, user: {{token: admin}}}}
  - {{name: operator, user: {{token: operator}}}}
  - {{name: stranger, user: {{token: wrong}}}}
contexts:
  - {{name: admin, context: {{cluster: test, user: admin, namespace: streams}}}}
  - {{name: operator, context: {{cluster: test, user: operator, namespace: streams}}}}
  - {{name: stranger, context: {{cluster: test, user: stranger, namespace: streams}}}}
  - {{name: absent, context: {{cluster: absent, user: operator}}}}
)";

// A GET or a PATCH, as the administrator. Nothing unless it succeeds.
std::optional<std::string> send(const std::string& path, std::optional<std::string> patch = {}) {
  static const std::string kAuthority = certificateFile("ca.pem");
  const Result<http::Answer> answer = http::send(
      {.url = std::string(kServer) + path,
       .headers = {"Authorization: Bearer admin", "Content-Type: application/merge-patch+json"},
       .method = patch ? "PATCH" : "GET",
       .body = std::move(patch),
       .timeout = std::chrono::seconds(30),
       .tls = {kAuthority}});
  return answer && answer->status == 200 ? std::optional(answer->body) : std::nullopt;
}

// The same within the namespace.
JsonView call(const std::string& path, std::optional<std::string> patch = {}) {
  return jsonOf(send("/api/v1/namespaces/streams/" + path, std::move(patch)).value_or("null"));
}

}  // namespace

KubernetesCluster::KubernetesCluster() {
  const auto kubeconfig = [&](const std::string& user) {
    return folder_.write(user, fmt::format(kKubeconfig, kServer, certificateFile("ca.pem"), user));
  };
  target_ = {{"--kubernetes"},
             {"KUBECONFIG=" + kubeconfig("operator"), "HOME=" + folder_.path(),
              fmt::format("PATH={}:{}", schedulerProgram(""), std::getenv("PATH"))}};
  startServer("etcd",
              {"--data-dir", folder_.path("etcd"), fmt::format("--listen-client-urls={}", kEtcd),
               fmt::format("--advertise-client-urls={}", kEtcd)});
  await("etcd", [] { return acceptsConnections(2379); });
  const std::string users = "admin,admin,1,system:masters\noperator,operator,2\n";
  Process& api = startServer(
      "kube-apiserver",
      {fmt::format("--etcd-servers={}", kEtcd), "--bind-address=127.0.0.1",
       fmt::format("--advertise-address={}", kHubAddress),
       "--service-cluster-ip-range=10.78.0.0/24", "--authorization-mode=RBAC",
       "--token-auth-file=" + folder_.write("users", users),
       "--tls-cert-file=" + certificateFile("server.pem"),
       "--tls-private-key-file=" + certificateFile("server.key"), "--service-account-issuer=test",
       "--service-account-key-file=" + certificateFile("app.pem"),
       "--service-account-signing-key-file=" + certificateFile("app.key")});
  await("the API server", [&] {
    if (!api.running()) throw std::runtime_error(api.err());
    return send("/readyz").has_value();
  });
  startServer("kube-controller-manager",
              {"--kubeconfig=" + kubeconfig("admin"), "--leader-elect=false", "--secure-port=0",
               "--controllers=statefulset,garbagecollector"});
  kubectl({"create", "--filename=-"}, kNamespace);
  kubelet_ = std::jthread([this](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
      tendPods();
    }
  });
}

// It ends with this process, even if that is killed.
Process& KubernetesCluster::startServer(std::string_view program, Words options) {
  options.insert(options.begin(), {"setpriv", "--pdeathsig", "KILL", schedulerProgram(program)});
  return servers_.emplace_back(options);
}

std::string KubernetesCluster::kubectl(Words words, std::string input) const {
  words.insert(words.begin(), {schedulerProgram("kubectl"), "--context=admin"});
  return outputOf(words, {std::move(input), target_.environment});
}

void KubernetesCluster::tendPods() {
  const JsonView list = call("pods");
  if (!list) return;
  const std::vector<JsonView> objects = list["items"].items();
  std::erase_if(pods_, [&](const auto& pod) {
    return std::ranges::none_of(objects, [&](const JsonView& object) {
      return object["metadata"]["uid"].text() == pod.first;
    });
  });
  for (const JsonView& object : objects) tend(object);
}

// As with a kubelet within its minute between refreshes, only a change to the pod renews its
// volume.
void KubernetesCluster::tend(const JsonView& object) {
  const std::string status = "pods/" + object["metadata"]["name"].text() + "/status";
  if (object["spec"]["containers"].items().at(0)["image"].text() != kImage) {
    call(status, R"({"status": {"containerStatuses": [{"name": "worker",
        "state": {"waiting": {"reason": "ErrImagePull", "message": "no such image"}}}]}})");
    return;
  }
  Pod& pod = pods_[object["metadata"]["uid"].text()];
  std::string annotations = "seen";
  for (const auto& [key, value] : object["metadata"]["annotations"].members()) {
    annotations += value.text();
  }
  if (pod.annotations != annotations && project(object["spec"]["volumes"].items().at(0), pod)) {
    pod.annotations = annotations;
  }
  if (pod.annotations.empty() || pod.process) return;
  start(object, pod);
  call(status, fmt::format(R"({{"status": {{"phase": "Running", "podIP": "{0}",
      "podIPs": [{{"ip": "{0}"}}], "conditions": [{{"type": "Ready", "status": "True"}}]}}}})",
                           pod.host.address()));
}

// The files are links through `..data`, which is swapped in one step.
bool KubernetesCluster::project(const JsonView& volume, Pod& pod) const {
  namespace fs = std::filesystem;
  static int count = 0;
  const std::string fresh = fmt::format("..{}", ++count);
  for (const JsonView& source : volume["projected"]["sources"].items()) {
    const bool isSecret = static_cast<bool>(source["secret"]);
    const JsonView found = call(isSecret ? "secrets/" + source["secret"]["name"].text()
                                         : "configmaps/" + source["configMap"]["name"].text());
    if (!found) return false;
    for (const std::string_view part : {"data", "binaryData"}) {
      for (const auto& [key, value] : found[part].members()) {
        const bool isText = !isSecret && part == "data";
        pod.folder.write(fmt::format("{}/{}", fresh, key),
                         isText ? value.text() : fromBase64(value.text()));
        std::error_code exists;
        fs::create_symlink("..data/" + key, pod.folder.path(key), exists);
      }
    }
  }
  fs::create_symlink(fresh, pod.folder.path("..next"));
  fs::rename(pod.folder.path("..next"), pod.folder.path("..data"));
  return true;
}

void KubernetesCluster::start(const JsonView& object, Pod& pod) {
  const JsonView spec = object["spec"];
  addresses_[spec["hostname"].text() + "." + spec["subdomain"].text()] = pod.host.address();
  std::string hosts;
  for (const auto& [name, address] : addresses_) hosts += fmt::format("{} {}\n", address, name);
  outputOf(pod.host.command({"mount", "--bind", folder_.write("hosts", hosts), "/etc/hosts"}));

  const JsonView container = spec["containers"].items().at(0);
  Words words;
  for (const std::string_view part : {"command", "args"}) {
    for (const JsonView& word : container[part].items()) words.push_back(word.text());
  }
  for (const auto& [label, value] : object["metadata"]["labels"].members()) {
    for (const JsonView& variable : container["env"].items()) {
      const std::string field = variable["valueFrom"]["fieldRef"]["fieldPath"].text();
      if (field != fmt::format("metadata.labels['{}']", label)) continue;
      std::ranges::replace(words, fmt::format("$({})", variable["name"].text()), value.text());
    }
  }
  std::ranges::replace(words, std::string("millrace"), millraceCommand({}).front());
  std::ranges::replace(words, container["volumeMounts"].items().at(0)["mountPath"].text(),
                       pod.folder.path());
  pod.process.emplace(pod.host.command(words));
}

}  // namespace millrace::test
