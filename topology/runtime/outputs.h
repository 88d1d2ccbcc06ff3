#pragma once

#include <forward_list>

#include "topology/runtime/route.h"

namespace millrace {

// One component's ways out of one loop, shared by its tasks there.
struct Outputs {
  struct Stream {
    bool isWired = false;
    bool isDiscarded = false;
    // A bolt with the direct grouping consumes it.
    bool isDirect = false;
    // It is wired to bolts, and there is nothing else to do for a tuple on it.
    bool isPlain = false;
    // Its one route, while it has no other in any epoch.
    Route* soleRoute = nullptr;

    Route* plainRoute() const { return isPlain ? soleRoute : nullptr; }
    void decidePlain(bool isTapped) { isPlain = isWired && !isDiscarded && !isDirect && !isTapped; }
  };
  struct Routing {
    uint32_t epoch = 0;
    std::vector<std::vector<Route>> byStream;
  };

  // Those of the newest epoch that is not later than `epoch`, or else of the oldest.
  std::vector<Route>& routes(size_t stream, uint32_t epoch) {
    auto routing = routings.begin();
    while (routing->epoch > epoch && std::next(routing) != routings.end()) ++routing;
    return routing->byStream[stream];
  }

  // Call whenever `routings` has changed.
  void noteSoleRoutes() {
    const bool oneEpoch = !routings.empty() && std::next(routings.begin()) == routings.end();
    for (size_t index = 0; index < streams.size(); ++index) {
      const bool sole = oneEpoch && routings.front().byStream[index].size() == 1;
      streams[index].soleRoute = sole ? routings.front().byStream[index].data() : nullptr;
    }
  }

  std::vector<Stream> streams;
  // Newest first.
  std::forward_list<Routing> routings;
  uint32_t fullLanes = 0;
  // What one tuple takes on this loop, with the bolts that it is fused to.
  Duration cost{};
};

}  // namespace millrace
