#include <fmt/core.h>

#include <sstream>

#include "tools/bench/contenders.h"
#include "tools/bench/cores.h"
#include "tools/bench/queues.h"

namespace millrace::bench {
namespace {

// More than a peer takes in its warm-up and its rounds together, which is most if each message
// gives one output.
uint64_t queuedForAPeer(const Feed& feed, const Yield& once) {
  return 100'000 + 400'000 * feed.bodyCount() / once.messages;
}

// tools/peers/common/Rig.java reads these.
std::vector<std::string> peerCommand(const Peer& peer, const Heat& heat,
                                     const std::vector<Figures>& ours,
                                     const test::ScratchFolder& folder, std::string_view url) {
  std::string outputs;
  for (size_t input = 0; input < heat.feeds.size(); ++input) {
    size_t number = 0;
    for (const std::string& body : heat.feeds[input].bodies()) {
      folder.write(fmt::format("bodies/{}/{}", input, number++), body);
    }
    outputs += fmt::format("{},", ours[input].yield.messages);
  }
  const Workload& workload = heat.feeds.front().workload();
  const bool twoWorkers = heat.placement == Placement::kTwoWorkers;
  std::vector<std::string> command{"java",
                                   "@" + peer.arguments,
                                   "-Djava.io.tmpdir=" + folder.path(),
                                   "-Drig.bodies=" + folder.path("bodies"),
                                   "-Drig.outputs=" + outputs,
                                   "-Drig.workload=" + workload.name,
                                   fmt::format("-Drig.properties={}", workload.properties),
                                   fmt::format("-Drig.words={}", workload.countsWords),
                                   fmt::format("-Drig.ignoresOrder={}", workload.ignoresOrder),
                                   fmt::format("-Drig.seconds={}", toSeconds(heat.roundLength())),
                                   fmt::format("-Drig.thorough={}", heat.thorough),
                                   fmt::format("-Drig.twoWorkers={}", twoWorkers),
                                   fmt::format("-Drig.broker={}", url),
                                   fmt::format("-Drig.core={}", Cores(1).first()),
                                   "peers.Main"};
  // Storm's workers listen on every address, so they get a network that has only a loopback.
  if (twoWorkers) {
    command.insert(command.begin(), {"unshare", "--map-root-user", "--net", "sh", "-c",
                                     R"(ip link set lo up && exec "$@")", "sh"});
  }
  return command;
}

// Takes the lines up to `end` from a peer's report.
Figures readFigures(std::istream& report, const Feed& feed, const Yield& expected,
                    TimePoint began) {
  Figures figures;
  for (std::string line, kind; std::getline(report, line);) {
    std::istringstream words(line);
    if (!(words >> kind)) continue;
    if (kind == "end") return figures;
    if (double nanoseconds = 0; kind == "first" && words >> nanoseconds) {
      // Java's nanoTime is the same clock.
      figures.secondsToFirst = nanoseconds / 1e9 - toSeconds(began.time_since_epoch());
    } else if (kind == "memory") {
      words >> figures.memory.peak >> figures.memory.files;
    } else if (Latency& latency = figures.latency; kind == "latency") {
      words >> latency.rate >> latency.p50 >> latency.p99 >> latency.p999;
    } else if (Measurement run; kind == "run") {
      words >> kind >> run.sent >> run.yield.messages >> run.yield.bytes >> run.yield.digest >>
          run.cpuSeconds >> run.wallSeconds;
      // Java counts characters, so the first pass, whose content is checked, gives the size.
      if (kind == "check") figures.yield = {expected.messages, run.yield.bytes};
      Yield due = figures.yield.times(run.sent / feed.bodyCount());
      if (kind == "check") due.digest = expected.digest;
      run.yield.require(due, "its " + kind + " run");
      figures.sent += run.sent;
      if (kind == "one") figures.oneCore.push_back(run);
      if (kind == "two") figures.twoCores.push_back(run);
    }
  }
  throw std::runtime_error("its report is incomplete");
}

std::vector<Figures> runJava(const Peer& peer, const Heat& heat, const std::vector<Figures>& ours,
                             std::string_view brokerUrl) {
  const test::ScratchFolder folder;
  const Command command = runCommand(peerCommand(peer, heat, ours, folder, brokerUrl));
  std::istringstream report(command.out);
  std::vector<Figures> all(ours.size());
  for (size_t input = 0; input < all.size(); ++input) {
    all[input] = readFigures(report, heat.feeds[input], ours[input].yield, command.began);
  }
  return all;
}

// Such a heat has one feed.
std::vector<Figures> runPeerOnBroker(const Peer& peer, const Heat& heat,
                                     const std::vector<Figures>& ours) {
  Feed feed = heat.feeds.front();
  feed.digests = true;
  const Yield& once = ours.front().yield;
  const Broker broker;
  const Queues queues(broker, feed);
  const uint64_t queued = queues.fill(queuedForAPeer(feed, once));
  std::vector<Figures> all = runJava(peer, heat, ours, broker.url());
  const uint64_t sent = all.front().sent;
  queues.takeOutputs().require(once.times(sent / feed.bodyCount()), "its queue");
  // It is stopped with its last acknowledgements still to be sent.
  if (const uint64_t settled = queued - queues.takeInputs(); settled > sent || settled < sent / 2) {
    throw std::runtime_error(fmt::format("it settled {} messages of {}", settled, sent));
  }
  return all;
}

}  // namespace

Peer buildPeer(const std::string& name) {
  const std::string said = runCommand({test::projectFile("tools/peers/build.sh"), name}).out;
  return {name, said.substr(0, said.find('\n'))};
}

std::vector<Figures> runPeer(const Peer& peer, const Heat& heat, const std::vector<Figures>& ours) {
  const Cores two(2);
  if (heat.placement == Placement::kBrokerToBroker) return runPeerOnBroker(peer, heat, ours);
  std::vector<Figures> all = runJava(peer, heat, ours, "");
  for (size_t input = 0; heat.thorough && input < all.size(); ++input) {
    all[input].millraceLatency = millraceLatency(heat.feeds[input], all[input].latency.rate);
  }
  return all;
}

}  // namespace millrace::bench
