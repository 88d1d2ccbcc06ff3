#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/simulation/bolts.h"
#include "tests/simulation/broker_spout.h"
#include "tests/support/simulated_cluster.h"
#include "topology/definition/draft.h"

// The real runtime and acknowledge modes, over random topologies and faults. MILLRACE_SEEDS sets
// how many seeds run, and MILLRACE_FIRST_SEED where they start.
namespace millrace::test {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr uint32_t kMostWorkers = 4;

class Story {
 public:
  Story(uint64_t seed, Planted planted) : world_{std::mt19937_64(seed), planted} {
    const std::array modes{AcknowledgeMode::kIndividual, AcknowledgeMode::kIndividual,
                           AcknowledgeMode::kClient, AcknowledgeMode::kDupsOk,
                           AcknowledgeMode::kSessionTransacted};
    world_.mode = modes.at(world_.below(modes.size()));
    Topology topology = randomTopology();
    makeSources();
    cluster_.emplace(std::move(topology), Size{0, between(1, kMostWorkers), between(1, 2)}, seed);
  }

  std::set<std::string> violations() {
    for (uint64_t faults = world_.below(7); faults > 0; --faults) {
      cluster_->runUntil([&] { return world_.settledCount == world_.sources.size(); },
                         milliseconds(world_.below(60)));
      causeFault();
    }
    const bool finished =
        cluster_->runUntil([&] { return world_.settledCount >= world_.sources.size(); });
    world_.require(finished, "it always finishes");
    world_.require(cluster_->runUntil([&] { return cluster_->isSettled(); }),
                   "a rescale always settles");
    return world_.violations;
  }

 private:
  uint32_t between(uint32_t least, uint32_t most) { return least + world_.below(most - least + 1); }
  static std::string idOf(uint32_t number) {
    return number == 0 ? "source" : fmt::format("bolt{}", number);
  }

  Grouping randomGrouping() {
    using enum GroupingType;
    const std::array types{kShuffle, kShuffle,        kFields, kFields,    kAll,
                           kGlobal,  kLocalOrShuffle, kNone,   kPartialKey};
    const GroupingType type = types.at(world_.below(types.size()));
    world_.idsAreStable &= type != kAll;
    return {type, type == kFields || type == kPartialKey ? std::vector<std::string>{"body"}
                                                         : std::vector<std::string>{}};
  }

  // Each bolt is fed by the one before, and perhaps by an earlier one too. The last is the sink.
  Topology randomTopology() {
    Problems problems;
    Draft draft{.name = "simulated"};
    draft.config.messageTimeout = seconds(2);
    draft.config.peerTimeout = seconds(1);
    draft.config.maxPending = between(1, 20);
    draft.config.evenShuffle = world_.chance(30);
    draft.add({.id = idOf(0),
               .kind = ComponentKind::kSpout,
               .factory = [this] { return makeBrokerSpout(world_); },
               .parallelism = between(1, 3)},
              problems);
    bolts_ = between(1, 4);
    std::vector<size_t> outputs{1};
    for (uint32_t number = 1; number <= bolts_; ++number) {
      const Step step{number, number == bolts_ ? Kind::kSink : static_cast<Kind>(world_.below(5)),
                      between(1, 3), world_.chance(50) ? between(1, 3) : 0};
      world_.idsAreStable &= step.kind != Kind::kJoin;
      draft.add({.id = idOf(number),
                 .factory = [this, step] { return makeBolt(world_, step); },
                 .parallelism = between(1, 4),
                 .leastTasks = world_.chance(20) ? 1U : 0U},
                problems);
      size_t inputs = 0;
      for (const uint32_t feeder :
           std::set{number - 1, world_.chance(30) ? between(0, number - 1) : number - 1}) {
        draft.wires.push_back({idOf(feeder), {}, idOf(number), randomGrouping()});
        inputs += outputs[feeder];
      }
      outputs.push_back(inputs * step.outputsEach());
    }
    world_.outputsEach = outputs.back();
    std::optional<Topology> topology = connect(std::move(draft), problems);
    if (!topology) throw std::logic_error(problems.describe());
    return *std::move(topology);
  }

  void makeSources() {
    world_.sources.resize(between(5, 40));
    for (World::Source& source : world_.sources) {
      if (world_.chance(10)) source = {static_cast<Trouble>(between(1, 4)), between(1, bolts_)};
      world_.ready.push_back(world_.ready.size());
    }
  }

  void causeFault() {
    const uint32_t worker = between(0, cluster_->size().workers - 1);
    SimulatedNetwork& network = cluster_->network();
    switch (world_.below(8)) {
      case 0: return network.dropNext(static_cast<int>(between(1, 5)));
      case 1: return network.cutNext();
      case 2: network.longestDelay = milliseconds(between(1, 50)); return;
      case 3: return cluster_->setStrained(true);
      case 4: ++world_.brokerRestarts; return;
      case 5: {
        const uint32_t threads = cluster_->size().threads;
        return network.isolate({worker * threads, worker * threads + threads - 1},
                               cluster_->now() + milliseconds(world_.below(4000)));
      }
      case 6:
        cluster_->kill(worker);
        cluster_->runFor(milliseconds(world_.below(world_.chance(50) ? 50 : 3000)));
        return cluster_->start(worker);
      default:
        return cluster_->rescale(between(1, kMostWorkers),
                                 {{idOf(between(0, bolts_)), between(1, 5)}},
                                 milliseconds(world_.below(300)));
    }
  }

  World world_;
  uint32_t bolts_ = 0;
  std::optional<SimulatedCluster> cluster_;
};

uint64_t setting(const char* name, uint64_t fallback) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : fallback;
}

TEST(Simulation, KeepsEveryInvariantThroughRandomFaults) {
  const uint64_t first = setting("MILLRACE_FIRST_SEED", 1);
  int failures = 0;
  for (uint64_t seed = first; seed < first + setting("MILLRACE_SEEDS", 500) && failures < 10;
       ++seed) {
    const std::set<std::string> broken = Story(seed, Planted::kNothing).violations();
    EXPECT_THAT(broken, testing::IsEmpty()) << "seed " << seed;
    failures += broken.empty() ? 0 : 1;
  }
}

TEST(Simulation, ReopensATaskThatClosedWithTuplesQueuedForIt) {
  EXPECT_THAT(Story(24273, Planted::kNothing).violations(), testing::IsEmpty());
}

TEST(Simulation, CatchesEachPlantedFault) {
  const std::string early = "nothing is accepted before all its outputs are confirmed";
  const std::pair<Planted, std::string> cases[] = {
      {Planted::kSinkAcksBeforeConfirm, early},
      {Planted::kJoinAnchorsToFirstOnly, early},
      {Planted::kJoinIgnoresAlone, "a healthy message is never dead-lettered"},
      {Planted::kSplitIgnoresBackpressure, "queues stay within their bounds"}};
  for (const auto& [planted, invariant] : cases) {
    uint64_t seed = 1;
    while (seed < 2000 && !Story(seed, planted).violations().contains(invariant)) ++seed;
    EXPECT_LT(seed, 2000) << invariant;
  }
}

}  // namespace
}  // namespace millrace::test
