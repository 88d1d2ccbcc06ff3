#include "tools/fault_rig/soak.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "tests/cluster_rig/load.h"
#include "tests/cluster_rig/loose_workers.h"
#include "tests/cluster_rig/usage.h"
#include "tools/fault_rig/interrupts.h"
#include "tools/fault_rig/verdict.h"

namespace millrace::test {
namespace {

using namespace std::chrono_literals;

// The test server lets this topology's output queue hold 5,000 bytes, and refuses more.
constexpr const char* kName = "narrow";
constexpr uint32_t kWorkers = 2;
constexpr int kTimeoutSeconds = 2;
constexpr size_t kSamples = 30;
constexpr double kMostGrowth = 1.05;

struct Sample {
  double megabytes = 0;
  size_t descriptors = 0;
  double longestWait = 0;
  uint64_t failures = 0;
};

Sample sampleOf(LooseWorkers& workers) {
  Sample sample;
  for (uint32_t worker = 0; worker < kWorkers; ++worker) {
    // Before the request, whose connection would count.
    const Usage usage = usageOf(workers.process(worker).pid());
    sample.megabytes += usage.megabytes;
    sample.descriptors += usage.descriptors;
    const proto::Status status = workers.status(worker);
    if (status.workers().empty()) throw std::runtime_error(workers.log(worker));
    for (const proto::TaskReport& task : status.report().tasks()) {
      sample.longestWait = std::max(sample.longestWait, task.oldest_pending_seconds());
      sample.failures += task.timed_out() + task.failed() + task.retried() + task.given_back();
    }
  }
  return sample;
}

template <class Number>
Number most(std::span<const Sample> samples, Number Sample::* member) {
  return std::ranges::max(samples, {}, member).*member;
}

bool check(bool holds, const std::string& claim) {
  fmt::print("{}: {}\n", holds ? "ok" : "FAILED", claim);
  return holds;
}

// Memory swings by a fifth as buffers come and go, so it is the peaks that are compared.
bool judge(std::span<const Sample> samples) {
  const auto early = samples.first(kSamples / 3);
  const auto late = samples.subspan(kSamples / 3);
  const double memory[] = {most(early, &Sample::megabytes), most(late, &Sample::megabytes)};
  const size_t files[] = {most(early, &Sample::descriptors), most(late, &Sample::descriptors)};
  const double wait = most(samples, &Sample::longestWait);
  const uint64_t failures = most(samples, &Sample::failures);
  const bool checks[] = {
      check(memory[1] <= memory[0] * kMostGrowth,
            fmt::format("at most {:.2f} MB in the first third, and {:.2f} MB after it", memory[0],
                        memory[1])),
      check(files[1] <= files[0], fmt::format("{} descriptors, and then {}", files[0], files[1])),
      check(wait > kTimeoutSeconds, fmt::format("messages waited up to {:.1f} s, against a "
                                                "timeout of {} s",
                                                wait, kTimeoutSeconds)),
      check(failures == 0, fmt::format("{} timed out, failed or were given back", failures))};
  return std::ranges::all_of(checks, std::identity());
}

}  // namespace

bool runSoak(const SoakOptions& options) {
  const ScratchFolder folder;
  const std::string config = fmt::format("topology.message.timeout.secs: {}", kTimeoutSeconds);
  LooseWorkers workers(writeTopology(folder, kName, config, kWorkers, kWorkers), kWorkers);
  for (uint32_t worker = 0; worker < kWorkers; ++worker) workers.start();
  // A message has two lines.
  Load load(kName, options.linesEachSecond);
  load.limitTaking(options.linesEachSecond);

  fmt::print("minute      sent  finished        MB  descriptors  longest wait\n");
  std::vector<Sample> samples;
  for (const TimePoint began = Clock::now(); samples.size() < kSamples;) {
    const double minute = options.minutes * static_cast<double>(samples.size() + 1) / kSamples;
    while (Clock::now() < began + fromSeconds(minute * 60)) pauseUnlessInterrupted(100ms);
    const Sample& sample = samples.emplace_back(sampleOf(workers));
    const Load::Progress progress = load.progress();
    fmt::print("{:>6.1f}{:>10}{:>10}{:>10.2f}{:>13}{:>12.1f} s\n", minute, progress.sent,
               progress.finished, sample.megabytes, sample.descriptors, sample.longestWait);
  }
  const bool steady = judge(samples);

  load.stopSending();
  load.limitTaking(0);
  for (Load::Progress now = load.progress(); now.finished < now.sent; now = load.progress()) {
    pauseUnlessInterrupted(1s);
    if (!eventually([&] { return load.progress().outputs > now.outputs; })) break;
  }
  const Load::Outcome outcome = load.outcome();
  const bool once = check(outcome.duplicates == 0, fmt::format("{} repeats", outcome.duplicates));
  return printVerdict({{kName, outcome}}) && steady && once;
}

}  // namespace millrace::test
