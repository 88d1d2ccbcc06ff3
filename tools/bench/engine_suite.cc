#include <fmt/core.h>

#include "tools/bench/rig.h"
#include "tools/bench/suite.h"

// What the engine itself costs, found from topologies whose bolts do nothing.
namespace millrace::bench {
namespace {

// With two workers, the layout puts `in` and `fan` on the first and `out` on the second.
std::string fanTopology(int workers, int items) {
  return fmt::format(R"(
config: {{topology.workers: {}, topology.worker.threads: 1}}
spouts: [{{id: in, type: samples}}]
bolts: [{{id: fan, type: fan, items: {}}}, {{id: out, type: tally}}]
streams: [{{from: in, to: fan}}, {{from: fan, to: out}}]
)",
                     workers, items);
}

void run(const Settings& settings) {
  const Feed feed{.duration = settings.duration};
  fmt::print(
      "\nThe engine alone: 1 KB messages, five properties, acks on, bolts that do nothing\n");
  double inProcess = 0;
  if (settings.wants("one process")) {
    const double one = measure(fanTopology(1, 1), feed).nanosecondsEach();
    inProcess = measure(fanTopology(1, 10), feed).nanosecondsEach();
    const double perTuple = (inProcess - one) / 9;
    fmt::print("  one process     {:.0f} ns a source message, plus {:.0f} ns a tuple\n",
               one - 2 * perTuple, perTuple);
  }
  if (settings.wants("across workers")) {
    const Measurement across = measure(fanTopology(2, 10), feed);
    fmt::print("  across workers  {:.0f} ns more a tuple of 100 bytes; {:.0f} MB in all\n",
               (across.nanosecondsEach() - inProcess) / 10, across.memory.peak);
  }
  if (settings.wants("idle")) {
    const Measurement quiet = measure(fanTopology(2, 1), trickle(1, settings.duration * 4));
    fmt::print("  idle            {:.2f} % of a core for each worker, start and stop included\n",
               quiet.cpuSeconds / quiet.wallSeconds * 100 / 2);
  }
}

const SuiteRegistration kEngine("engine", run);

}  // namespace
}  // namespace millrace::bench
