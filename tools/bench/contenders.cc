#include "tools/bench/contenders.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "tests/support/process.h"
#include "topology/message/json_line.h"

namespace millrace::bench {
namespace {

// As in tools/peers/common.
constexpr int kRounds = 3;
constexpr uint64_t kTimedEvery = 17;

// Keeps this process, and so those that it starts, to its last few cores for a while.
class Cores {
 public:
  explicit Cores(int count) {
    ::sched_getaffinity(0, sizeof before_, &before_);
    cpu_set_t chosen = before_;
    for (; CPU_COUNT(&chosen) > count || !CPU_ISSET(first_, &chosen); ++first_) {
      CPU_CLR(first_, &chosen);
    }
    ::sched_setaffinity(0, sizeof chosen, &chosen);
  }
  Cores(const Cores&) = delete;
  Cores& operator=(const Cores&) = delete;
  ~Cores() { ::sched_setaffinity(0, sizeof before_, &before_); }

  int first() const { return first_; }

 private:
  cpu_set_t before_{};
  int first_ = 0;
};

// Its output goes to the folder's `out`.
Measurement measureCommand(std::vector<std::string> command, const test::ScratchFolder& folder) {
  const auto child = [&] {
    ::dup2(::creat(folder.path("out").c_str(), 0600), STDOUT_FILENO);
    ::dup2(::creat(folder.path("err").c_str(), 0600), STDERR_FILENO);
    std::vector<char*> words(command.size() + 1);
    std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
    ::execvp(words.front(), words.data());
    std::perror("exec");
    ::_exit(1);
  };
  try {
    return measureProcess(child, command.front() + " failed:\n");
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(error.what() + folder.read("err"));
  }
}

void requireAgreement(const Heat& heat, const Measurement& run, const Yield& once, bool inContent) {
  const uint64_t passes = run.sent / heat.feed.bodies.size();
  const Yield expected{once.messages * passes, once.bytes * passes,
                       inContent ? once.digest : run.yield.digest};
  if (passes > 0 && run.yield == expected) return;
  throw std::runtime_error(fmt::format(
      "{}: the outputs disagree: {} of {} bytes with digest {:x}, against {} of {} with {:x}",
      heat.contest.workload.name, run.yield.messages, run.yield.bytes, run.yield.digest,
      expected.messages, expected.bytes, expected.digest));
}

// The rig forks, which would leave out the loading of the program and its libraries.
Measurement startFromCold(const Heat& heat) {
  const test::ScratchFolder folder;
  Message message(Bytes::literal(heat.feed.bodies.front()));
  message.editHeaders().type = Bytes::literal("order");
  message.setProperty(Bytes::literal("region"), Value::string(Bytes::literal("eu")));
  message.setProperty(Bytes::literal("customer"), Value::string(Bytes::literal("c0")));
  std::string line;
  appendJsonLine(line, message);
  const std::string topology =
      heat.contest.fileTopology(folder.write("in.jsonl", line), folder.path("out.jsonl"));
  Measurement run =
      measureCommand(test::millraceCommand({"run", folder.write("bench.yaml", topology)}), folder);
  if (folder.read("out.jsonl").empty()) throw std::runtime_error("a cold start gave no output");
  return run;
}

}  // namespace

Result<std::string> buildPeer(const std::string& name) {
  const test::Finished built = test::Process({test::projectFile("tools/peers/build.sh"), name})
                                   .wait(std::chrono::minutes(20));
  if (built.status != 0) return Error{built.err};
  return built.out.substr(0, built.out.find('\n'));
}

Figures runMillrace(const Heat& heat) {
  const Cores two(2);
  const Measurement cold = startFromCold(heat);
  Figures figures{.peakMegabytes = cold.peakMegabytes, .secondsToFirst = cold.wallSeconds};
  const int workers = heat.settings.workers;
  Feed feed = heat.feed;
  feed.mostMessages = feed.bodies.size();
  feed.digests = true;
  figures.yield = measure(heat.contest.topology(workers, 1), feed).yield;
  for (const int cores : {2, 1}) {
    const Cores pinned(cores);
    feed = {heat.feed.bodies, heat.feed.duration / cores};
    for (int round = 0; round < kRounds; ++round) {
      const Measurement run =
          measure(heat.contest.topology(workers, workers == 1 ? cores : 1), feed);
      requireAgreement(heat, run, figures.yield, false);
      figures.peakMegabytes = std::max(figures.peakMegabytes, run.peakMegabytes);
      (cores == 1 ? figures.oneCore : figures.twoCores).push_back(run);
    }
  }
  figures.peakMegabytes *= workers;
  return figures;
}

Latency millraceLatency(const Heat& heat, double rate) {
  const Cores one(1);
  Feed feed = heat.feed;
  feed.rate = rate;
  feed.timedEvery = kTimedEvery;
  const Measurement run = measure(heat.contest.topology(heat.settings.workers, 1), feed);
  return {rate, run.percentile(0.5), run.percentile(0.99), run.percentile(0.999)};
}

Figures runPeer(const Heat& heat, const std::string& arguments, const Yield& expected) {
  const Cores two(2);
  const test::ScratchFolder folder;
  std::string bodies;
  for (const std::string& body : heat.feed.bodies) bodies += body + '\0';
  const std::vector<std::string> command{
      "java",
      "@" + arguments,
      "-Djava.io.tmpdir=" + folder.path(),
      "-Drig.bodies=" + folder.write("bodies", bodies),
      "-Drig.workload=" + heat.contest.workload.name,
      fmt::format("-Drig.outputs={}", expected.messages),
      fmt::format("-Drig.seconds={}", toSeconds(heat.feed.duration)),
      fmt::format("-Drig.twoWorkers={}", heat.settings.workers == 2),
      fmt::format("-Drig.core={}", Cores(1).first()),
      "peers.Main"};
  // Java's nanoTime is the same clock.
  const double began = toSeconds(Clock::now().time_since_epoch());
  Figures figures{.yield = expected,
                  .peakMegabytes = measureCommand(command, folder).peakMegabytes};
  std::istringstream lines(folder.read("out"));
  for (std::string line, kind; std::getline(lines, line);) {
    std::istringstream words(line);
    words >> kind;
    if (double nanoseconds = 0; kind == "first" && words >> nanoseconds) {
      figures.secondsToFirst = nanoseconds / 1e9 - began;
    } else if (Latency& latency = figures.latency; kind == "latency") {
      words >> latency.rate >> latency.p50 >> latency.p99 >> latency.p999;
    } else if (kind == "check" || kind == "warm" || kind == "paced" || kind == "one" ||
               kind == "two") {
      Measurement run;
      words >> run.sent >> run.yield.messages >> run.yield.bytes >> run.yield.digest >>
          run.cpuSeconds >> run.wallSeconds;
      requireAgreement(heat, run, expected, kind == "check");
      if (kind == "one") figures.oneCore.push_back(run);
      if (kind == "two") figures.twoCores.push_back(run);
    }
  }
  if (figures.latency.rate == 0) throw std::runtime_error("a peer's report is incomplete");
  return figures;
}

}  // namespace millrace::bench
