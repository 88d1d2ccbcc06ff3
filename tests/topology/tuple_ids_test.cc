#include <gmock/gmock.h>

#include "tests/support/simulated_cluster.h"
#include "tests/topology/closures.h"

namespace millrace::test {
namespace {

// What reaches the end of a chain of bolts that each have a task on every worker.
std::vector<std::string> lineagesOn(uint32_t workers, bool holds) {
  Script script;
  std::vector<std::string> seen;
  TopologyBuilder builder("test");
  builder.setSpout<ScriptSpout>("in", &script);
  const auto add = [&](const std::string& id, const std::string& from, ClosureBolt::Work work) {
    builder.setBolt<ClosureBolt>(id, std::move(work))
        .parallelism(workers)
        .fieldsGrouping(from, {"key"});
  };
  add("split", "in", [](const Tuple& input, Collector& out) {
    out.forward(kFirstStream, input.message(), input);
    for (const uint32_t item : {0, 1})
      out.emitItem(kFirstStream, Message(), input, item, item == 1);
    out.ack(input);
  });
  add("twice", "split", [holds](const Tuple& input, Collector& out) {
    out.forward(kFirstStream, input.message(), input);
    HeldTuple held = holds ? out.hold(input) : HeldTuple();
    out.emit(kFirstStream, input.message(), holds ? *held : input);
    holds ? held.ack() : out.ack(input);
  });
  add("out", "twice", [&](const Tuple& input, Collector& out) {
    const Lineage& its = input.lineage();
    seen.push_back(its.id.hex() + " " + std::to_string(its.parent % 1000) + "." +
                   std::to_string(its.ordinal) + (its.last ? " last" : "") +
                   (its.derived ? " derived" : ""));
    out.ack(input);
  });
  script.add(1);
  SimulatedCluster cluster(*builder.build(), Size{.workers = workers});
  cluster.runUntil([&] { return script.answered() == 1; });
  return seen;
}

// Brokers drop repeats by these ids, across an upgrade too. They are what 0.1.0 gives.
TEST(TupleIds, NeverChange) {
  for (const auto& [workers, holds] : {std::pair(1U, false), {1U, true}, {3U, false}, {3U, true}}) {
    EXPECT_THAT(
        lineagesOn(workers, holds),
        testing::UnorderedElementsAre("76852fdd86bd2746b242df4cf0891789 0.0",
                                      "5502fbe8bf4bcdc1dc8709762aaa7e8e 0.0 derived",
                                      "f0d3e20e9052b5dbf6537e94ea28c3bb 531.0 derived",
                                      "c3505071b5a1e5b4cae1296b743c0672 531.0 derived",
                                      "6d469cc6cd4428140889d9698957562f 531.1 last derived",
                                      "190901ef61f607104477cb0fdff0e9b4 531.1 last derived"));
  }
}

}  // namespace
}  // namespace millrace::test
