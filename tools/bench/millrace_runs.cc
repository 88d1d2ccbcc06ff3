#include <algorithm>

#include "tools/bench/contenders.h"
#include "tools/bench/cores.h"
#include "tools/bench/queues.h"

namespace millrace::bench {
namespace {

// As in tools/peers/common.
constexpr int kRounds = 3;
constexpr uint64_t kTimedEvery = 17;

// For each second of a round.
constexpr double kQueuedForMillrace = 40'000;

Measurement runRound(const Heat& heat, Feed feed, int cores) {
  feed.duration = heat.roundLength() / cores;
  if (heat.placement != Placement::kBrokerToBroker) {
    const Cores pinned(cores);
    const int workers = heat.placement == Placement::kTwoWorkers ? 2 : 1;
    return measure(feed.workload().topology(workers, cores), feed);
  }
  const Broker broker;
  const Cores pinned(cores);
  feed.digests = true;
  return Queues(broker, feed)
      .measureWork(static_cast<uint64_t>(kQueuedForMillrace * toSeconds(feed.duration)));
}

Figures runMillraceOn(const Heat& heat, const Feed& feed) {
  Feed once = feed;
  once.duration = Duration::max();
  once.mostMessages = feed.bodyCount();
  once.digests = true;
  const std::string whose = "Millrace on " + feed.workload().name;
  const Measurement first = measure(feed.workload().topology(1, 1), once);
  if (heat.placement == Placement::kTwoWorkers) {
    measure(feed.workload().topology(2, 1), once).yield.require(first.yield, whose);
  }
  Figures figures{.yield = first.yield, .secondsToFirst = first.secondsToFirstOutput};
  for (int cores = heat.thorough ? 2 : 1; cores > 0; --cores) {
    for (int round = 0; round < kRounds; ++round) {
      const Measurement run = runRound(heat, feed, cores);
      Yield expected = first.yield.times(run.sent / feed.bodyCount());
      if (heat.placement != Placement::kBrokerToBroker) expected.digest = 0;
      run.yield.require(expected, whose);
      if (run.memory.peak > figures.memory.peak) figures.memory = run.memory;
      (cores == 1 ? figures.oneCore : figures.twoCores).push_back(run);
    }
  }
  return figures;
}

}  // namespace

std::vector<Figures> runMillrace(const Heat& heat) {
  const Cores two(2);
  std::vector<Figures> all(heat.feeds.size());
  std::ranges::transform(heat.feeds, all.begin(), std::bind_front(runMillraceOn, heat));
  return all;
}

Latency millraceLatency(Feed feed, double rate) {
  const Cores one(1);
  feed.rate = rate;
  feed.timedEvery = kTimedEvery;
  const Measurement run = measure(feed.workload().topology(1, 1), feed);
  return {rate, run.percentile(0.5), run.percentile(0.99), run.percentile(0.999)};
}

}  // namespace millrace::bench
