#include "tools/fault_rig/site.h"

#include <fmt/core.h>

#include <csignal>
#include <filesystem>
#include <future>

namespace millrace::test {
namespace {

// The timeouts are short, so that faults of a few seconds fall on both sides of them.
constexpr std::string_view kHead = R"(name: rig
config: {topology.disable.loadaware.messaging: true, topology.peer.timeout.secs: 3}
)";
constexpr std::string_view kHeartbeat = "heartbeat: 5s, maxReconnectDelay: 1s";
constexpr const char* kRabbitMqHeartbeat = "-rabbit heartbeat 5";

// So that no route is idle when a fault comes.
constexpr int kSteadyRate = 20;
constexpr size_t kMostOpen = 20'000;

LineLedger::Shape shape() {
  LineLedger::Shape lines(1000, 1);
  for (size_t number = 0; number < lines.size(); number += 10) lines[number] = 3;
  lines.back() = 0;
  return lines;
}

}  // namespace

Site::Site(const std::string& acknowledge) {
  ::setenv("RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", kRabbitMqHeartbeat, 1);
  certificateFile("ca.pem");  // Made on first use, which two threads must not share.
  auto started = std::async(std::launch::async, [this] { artemis_->start(); });
  rabbitMq_->start();
  started.get();

  // A copy, so that a build during a long run does not change what is tested.
  LooseWorkers::Options options{.program = folder_.path("millrace")};
  std::filesystem::copy_file(millraceCommand({}).front(), options.program);
  for (const Host& host : hosts_) options.hosts.push_back(&host);
  workers_.emplace(writeTopology(acknowledge), workerCount_, options);
  for (uint32_t worker = 0; worker < workerCount_; ++worker) workers_->start();

  for (const Route& route : kRoutes) {
    loads_.emplace_back(Load::Plan{.name = std::string(route.name),
                                   .sourceUrl = urlOf(route.source, "127.0.0.1"),
                                   .sinkUrl = route.sink ? urlOf(*route.sink, "127.0.0.1") : "",
                                   .shape = shape(),
                                   .messagesEachSecond = kSteadyRate,
                                   .mostOpen = kMostOpen,
                                   .takesDeadLetters = true});
  }
}

std::string Site::urlOf(Broker broker, std::string_view address) {
  return fmt::format("amqp://{}:{}{}", address, server(broker).port(),
                     broker == Broker::kRabbitQuorum ? "/quorum" : "");
}

std::string Site::writeTopology(const std::string& acknowledge) {
  const auto queueKeys = [&](Broker broker, const Route& route, std::string_view end) {
    return fmt::format("{}, {}, queue: {}.{}", jmsKeys(urlOf(broker, kHubAddress)), kHeartbeat,
                       route.name, end);
  };
  std::string spouts = "spouts:\n";
  std::string bolts = "bolts:\n";
  std::string streams = "streams:\n";
  for (const Route& route : kRoutes) {
    spouts += fmt::format("  - {{id: {}-in, parallelism: 2, acknowledge: {}, {}}}\n", route.name,
                          acknowledge.empty() ? route.acknowledge : acknowledge,
                          queueKeys(route.source, route, "in"));
    bolts += fmt::format(
        "  - {{id: {0}-lines, parallelism: 3, {1}}}\n  - {{id: {0}-out, parallelism: 3, {2}}}\n",
        route.name, kCutterKeys,
        route.sink ? queueKeys(*route.sink, route, "out")
                   : fmt::format("type: file, path: '{}'", disk_.path(fileOf(route))));
    streams += fmt::format(
        "  - {{from: {0}-in, to: {0}-lines, grouping: {{type: FIELDS, args: [body]}}}}\n"
        "  - {{from: {0}-lines, stream: done, to: {0}-out}}\n",
        route.name);
  }
  return folder_.write("rig.yaml", std::string(kHead) + spouts + bolts + streams);
}

void Site::rescale(uint32_t bolts, uint32_t spouts) {
  std::map<std::string, uint32_t> parallelism;
  for (const Route& route : kRoutes) {
    parallelism[fmt::format("{}-in", route.name)] = spouts;
    parallelism[fmt::format("{}-lines", route.name)] = bolts;
  }
  workerCount_ = workerCount_ == kHosts ? kSteadyWorkers : kHosts;
  workers_->resize(workerCount_, parallelism);
  if (workerCount_ == kHosts) {
    workers_->restart(kSteadyWorkers);
    return;
  }
  // Sooner than the verb would, which first waits for the epoch to settle.
  Process& extra = workers_->process(kSteadyWorkers);
  extra.signal(SIGTERM);
  const Finished finished = extra.wait();
  if (finished.status != 0) {
    throw std::runtime_error(fmt::format("a dismissed worker ended with {}", finished.status));
  }
}

void Site::readFiles() {
  for (size_t index = 0; index < kRoutes.size(); ++index) {
    if (kRoutes[index].sink) continue;
    disk_.rotate(fileOf(kRoutes[index]),
                 [&](const Message& line) { loads_[index].noteLine(line); });
  }
}

}  // namespace millrace::test
