#include "tests/cluster_rig/nomad_cluster.h"

#include <fmt/core.h>

#include <algorithm>

namespace millrace::test {
namespace {

// Without these a client probes cloud metadata addresses and the Docker socket.
constexpr std::string_view kSafeConfig = R"(
disable_update_check = true
acl { enabled = true }
consul { auto_advertise = false, server_auto_join = false, client_auto_join = false }
client { options = { "driver.allowlist" = "raw_exec",
  "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,consul,vault" } }
)";

constexpr const char* kServerConfig = R"(
server { enabled = true, bootstrap_expect = 1, min_heartbeat_ttl = "2s", heartbeat_grace = "2s" }
)";

// A nearly full disk would have the client delete a worker's logs as soon as it ends.
constexpr std::string_view kClientConfig = R"(
client {{ enabled = true, servers = ["{}:4647"], network_interface = "eth0"
  cpu_total_compute = 4000, memory_total_mb = 4000, gc_disk_usage_threshold = 100 }}
plugin "raw_exec" {{ config {{ enabled = true }} }}
)";

constexpr const char* kOperatorRules = R"(
  capabilities = ["list-jobs", "read-job", "submit-job", "scale-job", "read-logs"]
  variables {
    path "nomad/jobs/*" { capabilities = ["read", "write", "destroy"] }
  }
)";

constexpr size_t kClients = 3;

}  // namespace

NomadAgent::NomadAgent(const std::string& config)
    : process_(host_.command({schedulerProgram("nomad"), "agent", "-config",
                              folder_.write("safe.hcl", kSafeConfig), "-config",
                              folder_.write("role.hcl", config), "-node", host_.name(), "-bind",
                              host_.address(), "-data-dir", folder_.path("data")})) {}

void NomadAgent::checkRunning() {
  if (!process_.running()) throw std::runtime_error(process_.out() + process_.err());
}

NomadCluster::NomadCluster()
    : server_(kServerConfig), address_(fmt::format("http://{}:4646", server_.host().address())) {
  // A client that registers before the server has its keys waits 20 s to try again.
  await("Nomad's keys", [&] {
    server_.checkRunning();
    const Result<http::Answer> keys = http::send({address_ + "/.well-known/jwks.json"});
    return keys && keys->status == 200 && !jsonOf(keys->body)["keys"].items().empty();
  });
  managementToken_ = jsonOf(call("acl/bootstrap", ""))["SecretID"].text();
  target_.environment = {"NOMAD_ADDR=" + address_,
                         "NOMAD_TOKEN=" + tokenFor("operator", kOperatorRules)};
  replenish();
}

std::string NomadCluster::call(const std::string& path, std::optional<std::string> body) const {
  const Result<http::Answer> answer = http::send({address_ + "/v1/" + path,
                                                  {"X-Nomad-Token: " + managementToken_},
                                                  body ? "PUT" : "GET",
                                                  std::move(body),
                                                  std::chrono::seconds(30)});
  if (answer && answer->status == 200) return answer->body;
  throw std::runtime_error(path + ": " + (answer ? answer->body : answer.error().message));
}

std::string NomadCluster::tokenFor(const std::string& name, const std::string& rules) const {
  call("acl/policy/" + name, fmt::format(R"({{"Name": "{}", "Rules": {}}})", name,
                                         jsonText("namespace \"default\" {" + rules + "}")));
  const std::string request = fmt::format(R"({{"Type": "client", "Policies": ["{}"]}})", name);
  return jsonOf(call("acl/token", request))["SecretID"].text();
}

Words NomadCluster::submission(const std::string& file, const Words& options) const {
  Words words{"submit", file, "--program", millraceCommand({}).front()};
  words.insert(words.end(), options.begin(), options.end());
  return words;
}

const Host& NomadCluster::hostOf(const std::string& name, size_t worker) const {
  return clients_.at(target_.ofWorkers(name, "host").at(worker))->host();
}

void NomadCluster::killWorker(const std::string& name, size_t worker) const {
  const JsonView found = target_.status(name)["workers"].items().at(worker);
  if (found["pid"].number() <= 1) throw std::runtime_error("the worker is not running");
  outputOf(clients_.at(found["host"].text())
               ->host()
               .command({"sh", "-c", "kill -9 $0", std::to_string(found["pid"].number())}));
}

void NomadCluster::vanish(const Host& host) {
  host.setConnected(false);
  clients_.erase(std::string(host.name()));
}

void NomadCluster::replenish() {
  while (clients_.size() < kClients) {
    auto client =
        std::make_unique<NomadAgent>(fmt::format(kClientConfig, server_.host().address()));
    const std::string name = client->host().name();
    clients_[name] = std::move(client);
  }
  await("Nomad's clients", [&] {
    for (auto& [name, client] : clients_) client->checkRunning();
    const std::vector<JsonView> nodes = jsonOf(call("nodes")).items();
    return std::ranges::all_of(nodes,
                               [&](const JsonView& node) {
                                 return (node["Status"].text() == "ready") ==
                                        clients_.contains(node["Name"].text());
                               }) &&
           std::ranges::count_if(nodes, [](const JsonView& node) {
             return node["Status"].text() == "ready" &&
                    node["Drivers"]["raw_exec"]["Healthy"].isTrue();
           }) == kClients;
  });
}

}  // namespace millrace::test
