#include "deploy/nomad/nomad_job.h"

#include <fmt/format.h>

#include <algorithm>

#include "topology/base/text.h"

namespace millrace::nomad {
namespace {

constexpr uint32_t kMegahertzForEachThread = 250;

// Durations are in nanoseconds, and 5 s is the shortest delay that Nomad allows before a move.
// MaxParallel 0 replaces all workers at once and with no canary, which would double an index.
constexpr std::string_view kJob = R"({{"Job": {{
  "ID": {name}, "Type": "service",
  "Meta": {{"millrace_program": {program}, "millrace_memory": "{memory}",
            "millrace_threads": "{threads}", "millrace_annex": "yes"}},
  "TaskGroups": [{{
    "Name": "{group}", "Count": {workers},
    "Spreads": [{{"Attribute": "${{node.unique.id}}", "Weight": 100}}],
    "Update": {{"MaxParallel": 0}},
    "Networks": [{{"Mode": "host", "DynamicPorts": [{ports}]}}],
    "Services": [{services}],
    "RestartPolicy": {{"Attempts": 5, "Interval": 60000000000, "Delay": 250000000, "Mode": "fail"}},
    "ReschedulePolicy": {{"Unlimited": true, "Delay": 5000000000, "DelayFunction": "constant"}},
    "Tasks": [{{
      "Name": "{task}", "Driver": "raw_exec",
      "Config": {{"command": {program}, "args": [{arguments}]}},
      "KillSignal": "SIGTERM", "KillTimeout": 30000000000,
      "Resources": {{"CPU": {megahertz}, "MemoryMB": {memory}}},
      "Templates": [{templates}]}}]}}]}}}})";

// A service's name can't have `_`. Two jobs may thus share one, so each tags its entries.
std::string serviceOf(std::string name, std::string_view role) {
  std::ranges::replace(name, '_', '-');
  return fmt::format("{}-{}", name, role);
}

std::string service(const std::string& name, std::string_view port, const std::string& tags) {
  return fmt::format(R"({{"Name": {}, "Provider": "nomad", "PortLabel": "{}", "Tags": [{}]}})",
                     jsonText(name), port, tags);
}

// Without the Wait, a change would take 5 s to reach the file.
std::string followedFile(std::string_view file, const std::string& source) {
  return fmt::format(R"({{"DestPath": "secrets/{}", "Perms": "0600", "ChangeMode": "noop",
                          "Wait": {{"Min": 50000000, "Max": 200000000}}, "EmbeddedTmpl": {}}})",
                     file, jsonText(source));
}

std::string templatesFor(const std::string& name) {
  const auto [first, second, third] = variablesOf(name);
  const auto with = [](const std::string& variable, const std::string& text) {
    return "{{with nomadVar \"" + variable + "\"}}" + text + "{{end}}";
  };
  const auto item = [](const std::string& key) { return "{{." + key + ".Value | base64Decode}}"; };
  // A template waits for any variable that it names, and the other two exist only for an annex.
  const std::string annex = "{{if .annex.Value}}" + item("annex") + with(second, item("annex")) +
                            with(third, item("annex")) + "{{end}}";
  // Tags come sorted, so `WORKER THREAD` is the first.
  const std::string peers = "{{range nomadService \"job-" + name + "." + serviceOf(name, "peers") +
                            "\"}}{{index .Tags 0}} {{.Address}}:{{.Port}}\n{{end}}";
  return fmt::format("{}, {}, {}, {}", followedFile("record", with(first, item("record"))),
                     followedFile("secrets", with(first, item("secrets"))),
                     followedFile("annex", with(first, annex)), followedFile("peers", peers));
}

}  // namespace

std::array<std::string, 3> variablesOf(const std::string& name) {
  const std::string job = "nomad/jobs/" + name;
  return {job, fmt::format("{}/{}", job, kGroup), fmt::format("{}/{}/{}", job, kGroup, kTask)};
}

std::string httpServiceOf(const std::string& name) {
  return serviceOf(name, "http");
}

std::string jobFor(const proto::Record& record, const Hosting& hosting) {
  const std::string& name = record.name();
  const uint32_t threads = record.size().threads();
  std::string ports = R"({"Label": "http"})";
  std::string services = service(httpServiceOf(name), "http", R"("millrace")");
  std::string arguments = R"("worker", "${NOMAD_SECRETS_DIR}", "--index", "${NOMAD_ALLOC_INDEX}",
                             "--http", "${NOMAD_ADDR_http}")";
  for (uint32_t thread = 0; thread < threads; ++thread) {
    const std::string port = fmt::format("loop{}", thread);
    const std::string tags = fmt::format(R"("${{NOMAD_ALLOC_INDEX}} {}", "job-{}")", thread, name);
    ports += fmt::format(R"(, {{"Label": "{}"}})", port);
    services += ", " + service(serviceOf(name, "peers"), port, tags);
    arguments += fmt::format(R"(, "--listen", "${{NOMAD_ADDR_{}}}")", port);
  }
  using fmt::arg;
  return fmt::format(kJob, arg("name", jsonText(name)), arg("group", kGroup), arg("task", kTask),
                     arg("program", jsonText(hosting.program.value_or("millrace"))),
                     arg("memory", hosting.memoryMb.value_or(Hosting::kDefaultMemoryMb)),
                     arg("threads", threads), arg("megahertz", threads * kMegahertzForEachThread),
                     arg("workers", record.size().workers()), arg("ports", ports),
                     arg("services", services), arg("arguments", arguments),
                     arg("templates", templatesFor(name)));
}

bool isOurs(const JsonView& job) {
  return threadsOf(job) > 0;
}

Hosting hostingOf(const JsonView& job) {
  if (!isOurs(job)) return {};
  return {job["Meta"]["millrace_program"].text(),
          parseNumber<uint64_t>(job["Meta"]["millrace_memory"].text())};
}

bool readsAnnex(const JsonView& job) {
  return static_cast<bool>(job["Meta"]["millrace_annex"]);
}

uint32_t threadsOf(const JsonView& job) {
  return parseNumber<uint32_t>(job["Meta"]["millrace_threads"].text()).value_or(0);
}

}  // namespace millrace::nomad
