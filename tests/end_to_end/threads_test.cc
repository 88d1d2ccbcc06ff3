#include "tests/end_to_end/trial_flow.h"

namespace millrace::test {
namespace {

using Threads = TrialFlow;

// Whatever the machine's cores, each loop gets tuples from the others, parses them, hands work to
// the pool and talks to the broker. `sanitize.sh threads` relies on that.
TEST_F(Threads, FourLoopsInEachWorkerDeliverEachItemOnce) {
  constexpr int kMessages = 300;
  std::string lines;
  for (int number = 0; number < kMessages; ++number) {
    const std::string file = fmt::format("{}.xml", number);
    folder.write("stored/" + file,
                 fmt::format(R"(<!DOCTYPE r [<!ENTITY n "{}">]><r><i>{{"k": "é&n;a"}}</i>)"
                             R"(<i>{{"k": "é&n;b", "filler": "{}"}}</i></r>)",
                             number, std::string(5000, 'x')));
    lines += fmt::format(R"({{"properties": {{"file": "{}"}}}})", file) + "\n";
  }
  const std::string file = folder.write("threads.yaml", R"(
config: {topology.worker.threads: 4, topology.disable.loadaware.messaging: true}
fileRoots: [stored]
spouts: [{id: in, type: jms, url: "${BROKER}", queue: in, parallelism: 3}]
bolts:
  - {id: xml, type: select, parallelism: 8, Ruleset: [{Name: r, StoreField: file, XPath: //i/text()}]}
  - {id: json, type: select, parallelism: 8, Ruleset: [{Name: r, JSONPath: $.k}]}
  - {id: word, type: select, parallelism: 8, Ruleset: [{Name: r, Pattern: '(\w|-)+$'}]}
  - {id: out, type: file, parallelism: 8, path: out.txt, format: lines, sync: false}
  - {id: copy, type: jms, parallelism: 8, url: "${BROKER}", queue: out}
streams:
  - {from: in, to: xml}
  - {from: xml, to: json}
  - {from: json, to: word}
  - {from: word, to: out, grouping: {type: FIELDS, args: [body]}}
  - {from: word, to: copy})");
  for (const std::string workers : {"1", "2"}) {
    folder.write("out.txt", "");
    ASSERT_EQ(runMillrace({"send", url, "--queue", "in"}, {lines}).status, 0);
    const Finished run =
        runMillrace({"run", file, "--workers", workers, "--until-idle", "0.5"}, options);
    EXPECT_EQ(run.status, 0) << run.err;
    expectEachOnce(size_t{2} * kMessages);
    EXPECT_EQ(arrivals()["é7b"], 1);
  }
}

}  // namespace
}  // namespace millrace::test
