// Measures how a cluster scales, fails and grows. It needs what tests/cluster needs.
//   cluster_bench [local] [scaling] [failures] [vanishing] [growth]

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "tests/cluster_rig/load.h"
#include "tests/cluster_rig/loose_workers.h"
#include "tests/cluster_rig/nomad_cluster.h"
#include "tests/cluster_rig/usage.h"
#include "topology/flow/layout.h"

namespace millrace::test {
namespace {

using std::chrono::seconds;

constexpr int kMessagesEachSecond = 1000;

double millisecondsOf(Duration duration) {
  return toSeconds(duration) * 1000;
}

NomadCluster& cluster() {
  static NomadCluster shared;
  return shared;
}

// Runs `step`, lets the topology recover, and prints the longest gap in its output meanwhile.
void measure(Load& load, std::string_view title, const std::function<void()>& step) {
  load.awaitCatchingUp();
  load.takeLongestGap();
  const TimePoint began = Clock::now();
  step();
  load.awaitMore();
  load.awaitCatchingUp();
  const Duration caughtUp = Clock::now() - began;
  std::this_thread::sleep_for(seconds(1));
  fmt::print("{:<34} longest gap {:>6.0f} ms, caught up after {:.1f} s\n", title,
             millisecondsOf(load.takeLongestGap()), toSeconds(caughtUp));
}

void conclude(Load& load, const std::string& name) {
  const Load::Outcome outcome = load.finish();
  fmt::print("{} messages: {} lines lost, {} duplicates\n\n", outcome.messages, outcome.lostLines,
             outcome.duplicates);
  cluster().target().run({"kill", name});
}

void local(const ScratchFolder& folder) {
  const Target target{{"--local"}, {"MILLRACE_HOME=" + folder.path("home")}};
  std::vector<double> times;
  for (int run = 0; run < 5; ++run) {
    const std::string name = fmt::format("local{}", run);
    const std::string file = writeTopology(folder, name);
    const Load load(name);
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    const TimePoint began = Clock::now();
    target.run({"submit", file});
    load.awaitMore(1);
    times.push_back(millisecondsOf(load.firstOutputAt() - began));
    target.run({"kill", name});
  }
  std::ranges::sort(times);
  fmt::print("local submit to first output: median {:.0f} ms, worst {:.0f} ms of {}\n\n",
             times[times.size() / 2], times.back(), times.size());
}

// Only a fields grouping holds new tuples back until the old epoch's have finished.
void scaling(const ScratchFolder& folder) {
  const Target& target = cluster().target();
  for (const std::string name : {"SHUFFLE", "FIELDS"}) {
    const std::string file = writeTopology(folder, name);
    if (name == "SHUFFLE") {
      const std::string_view keyed = "FIELDS, args: [body]";
      std::string text = folder.read(name + ".yaml");
      folder.write(name + ".yaml", text.replace(text.find(keyed), keyed.size(), name));
    }
    target.run(cluster().submission(file));
    Load load(name, kMessagesEachSecond);
    load.awaitMore(kMessagesEachSecond);
    measure(load, name + ": no change", [] { std::this_thread::sleep_for(seconds(2)); });
    for (const char* change : {"--workers=3", "lines=8", "--workers=2", "lines=2"}) {
      measure(load, name + ": scale " + change, [&] { target.run({"scale", name, change}); });
    }
    conclude(load, name);
  }
}

void failures(const ScratchFolder& folder) {
  const std::string name = "failures";
  cluster().target().run(
      cluster().submission(writeTopology(folder, name, "topology.workers: 3", 3)));
  Load load(name, kMessagesEachSecond);
  load.awaitMore(kMessagesEachSecond);
  const auto recover = [&] {
    cluster().replenish();
    await("all workers",
          [&] { return cluster().target().status(name)["state"].text() == "running"; });
  };
  measure(load, "kill -9 of a bolt's worker", [&] { cluster().killWorker(name, 1); });
  recover();
  measure(load, "kill -9 of the spout's worker", [&] { cluster().killWorker(name, 0); });
  recover();
  for (const size_t worker : {2, 0}) {
    const std::string_view whose = worker == 0 ? "the spout's" : "a bolt's";
    measure(load, fmt::format("20 s partition of {} host", whose), [&] {
      const Host& host = cluster().hostOf(name, worker);
      host.setConnected(false);
      std::this_thread::sleep_for(seconds(20));
      host.setConnected(true);
    });
    recover();
  }
  measure(load, "loss of the spout's host", [&] { cluster().vanish(cluster().hostOf(name, 0)); });
  recover();
  conclude(load, name);
}

// RabbitMQ gives up on a silent host when a write to it has been stuck for 30 s. Under a light load
// none gets stuck, and it waits for its heartbeat instead.
void vanishing(const ScratchFolder& folder) {
  const std::string name = "vanishing";
  cluster().target().run(
      cluster().submission(writeTopology(folder, name, "topology.workers: 3", 3)));
  Load load(name, 2);
  load.awaitMore(10);
  measure(load, "loss of the spout's host, light load",
          [&] { cluster().vanish(cluster().hostOf(name, 0)); });
  cluster().replenish();
  conclude(load, name);
}

// Every worker has a task of each bolt, so each has a link to every other.
std::string meshedTopology(const ScratchFolder& folder, uint32_t workers) {
  const std::string name = fmt::format("mesh{}", workers);
  return writeTopology(folder, name, "topology.workers: 1", static_cast<int>(workers),
                       static_cast<int>(workers));
}

void measureWorkers(const ScratchFolder& folder, uint32_t count) {
  LooseWorkers workers(meshedTopology(folder, count), count);
  std::vector<pid_t> processes(count);
  for (pid_t& process : processes) process = workers.start().pid();
  Load load(fmt::format("mesh{}", count));
  load.awaitMore(2000);
  const Load::Outcome outcome = load.finish();
  const Usage usage = usageOf(processes.back());
  fmt::print(
      "{:>4} workers, the last of them: {} links, {} sockets, {} descriptors, {:.1f} MB; {} lines "
      "lost\n",
      count, workers.status(count - 1).workers(0).links(), usage.sockets, usage.descriptors,
      usage.megabytes, outcome.lostLines);
}

void computeWorkers(const ScratchFolder& folder, uint32_t count) {
  Problems problems;
  const Topology topology = Bundle::pack(meshedTopology(folder, count), problems).value().topology;
  const TimePoint began = Clock::now();
  const Layout layout(topology, {.workers = count});
  std::vector<std::set<LoopId>> loops(topology.components.size());
  for (uint32_t component = 0; component < loops.size(); ++component) {
    for (uint32_t task = 0; task < layout.tasks(component); ++task) {
      loops[component].insert(layout.loopOf(component, task));
    }
  }
  const Duration took = Clock::now() - began;
  std::vector<bool> connected(size_t{count} * count);
  for (const Edge& edge : topology.edges) {
    for (const LoopId from : loops[edge.from]) {
      for (const LoopId to : loops[edge.to]) {
        connected[from * count + to] = connected[to * count + from] = from != to;
      }
    }
  }
  fmt::print("{:>4} workers, computed: placed in {:.2f} ms, {} TCP connections in all\n", count,
             millisecondsOf(took), std::count(connected.begin(), connected.end(), true));
}

void growth(const ScratchFolder& folder) {
  for (const uint32_t count : {2, 8, 32}) measureWorkers(folder, count);
  for (const uint32_t count : {32, 1000}) computeWorkers(folder, count);
}

void run(const Words& chosen) {
  const std::vector<std::pair<std::string, void (*)(const ScratchFolder&)>> parts{
      {"local", local},
      {"scaling", scaling},
      {"failures", failures},
      {"vanishing", vanishing},
      {"growth", growth}};
  for (const std::string& name : chosen) {
    if (std::ranges::none_of(parts, [&](const auto& part) { return part.first == name; })) {
      throw std::runtime_error(
          "usage: cluster_bench [local] [scaling] [failures] [vanishing] [growth]");
    }
  }
  if (const std::string why = whyNoCluster(); !why.empty()) throw std::runtime_error(why);
  const ScratchFolder folder;
  for (const auto& [name, part] : parts) {
    if (chosen.empty() || std::ranges::count(chosen, name) > 0) part(folder);
  }
}

}  // namespace
}  // namespace millrace::test

int main(int count, char** words) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    millrace::test::run({words + 1, words + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
