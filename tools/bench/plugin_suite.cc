#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "tools/bench/relay_bolt.h"
#include "tools/bench/rig.h"
#include "tools/bench/suite.h"

namespace millrace::bench {
namespace {

const Registration<RelayBolt<struct BuiltIn>> kRelay("relay", "Emits what it gets.");

std::string relayTopology(std::string_view type) {
  return fmt::format(R"(
plugins: ["{}/tools/bench/libbench_plugin.so"]
spouts: [{{id: in, type: samples}}]
bolts: [{{id: fan, type: fan, items: 10}}, {{id: relay, type: {}}}, {{id: out, type: tally}}]
streams: [{{from: in, to: fan}}, {{from: fan, to: relay}}, {{from: relay, to: out}}]
)",
                     std::filesystem::canonical("/proc/self/exe").parent_path().string(), type);
}

void run(const Settings& settings) {
  const Feed feed{.duration = settings.duration};
  double builtIn = 1e18;
  double plugged = 1e18;
  for (int round = 0; round < 5; ++round) {
    builtIn = std::min(builtIn, measure(relayTopology("relay"), feed).nanosecondsEach());
    plugged = std::min(plugged, measure(relayTopology("plugged_relay"), feed).nanosecondsEach());
  }
  fmt::print(
      "\nA bolt that only emits, ten times a message: the best of five runs\n"
      "  built in      {:.0f} ns a message\n  in a plug-in  {:.0f} ns a message, {:.2f} times "
      "that\n",
      builtIn, plugged, plugged / builtIn);
}

const SuiteRegistration kPlugin("plugin", run);

}  // namespace
}  // namespace millrace::bench
