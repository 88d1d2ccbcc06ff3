#pragma once

#include <deque>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "spouts/jms/acknowledge_mode.h"

namespace millrace::test {

// A mistake put into the simulated components on purpose, to show that the checks can fail.
enum class Planted {
  kNothing,
  kSinkAcksBeforeConfirm,
  kJoinAnchorsToFirstOnly,
  kJoinIgnoresAlone,
  kSplitIgnoresBackpressure,
};

// How a source message behaves when it reaches the one bolt that it has trouble with.
enum class Trouble { kNone, kFailsTwice, kStallsOnce, kAlwaysFails, kIsRejected };

// All that lies outside the topology: the broker's queue, what the sinks have stored, and the
// verdict on both. A body is one or more lines, each the number of a source message and its path.
struct World {
  struct Source {
    Trouble trouble = Trouble::kNone;
    uint32_t troubledBolt = 0;
    int timesTroubled = 0;
    // The paths that a sink has confirmed, each with its tuple's id.
    std::map<std::string, std::string> confirmed;
    bool settled = false;

    bool isHealthy() const { return trouble < Trouble::kAlwaysFails; }
  };

  std::mt19937_64 random;
  Planted planted = Planted::kNothing;
  AcknowledgeMode mode = AcknowledgeMode::kIndividual;
  std::vector<Source> sources;
  size_t outputsEach = 0;
  // No join and no ALL grouping, either of which can give one path several ids.
  bool idsAreStable = true;
  std::set<std::string> ids;
  // On the broker, waiting to be delivered.
  std::deque<uint32_t> ready;
  size_t settledCount = 0;
  // Without a limit, a message with hundreds of outputs would never get them all through.
  int releasesLeft = 10;
  // Each spout drops its connection when it sees this change.
  uint32_t brokerRestarts = 0;
  std::set<std::string> violations;

  uint64_t below(uint64_t bound) { return random() % bound; }
  bool chance(int percent) { return below(100) < static_cast<uint64_t>(percent); }
  void require(bool holds, const std::string& invariant) {
    if (!holds) violations.insert(invariant);
  }

  void settle(uint32_t number, bool deadLettered) {
    Source& source = sources[number];
    require(!source.settled, "each message is settled once");
    require(deadLettered || source.confirmed.size() == outputsEach,
            "nothing is accepted before all its outputs are confirmed");
    require(!deadLettered || !source.isHealthy(), "a healthy message is never dead-lettered");
    source.settled = true;
    ++settledCount;
  }
};

}  // namespace millrace::test
