#include <fmt/core.h>
#include <gmock/gmock.h>

#include <fstream>

#include "tests/support/process.h"

namespace millrace::test {
namespace {

// `bolts` and `streams` lead from the spout `in`, which gives one message, to the sink `out`.
std::string outputOf(const ScratchFolder& folder, std::string_view bolts, std::string_view streams,
                     const std::string& workers) {
  folder.write("in.txt", "a;b;\n");
  const std::string topology = folder.write("topology.yaml", fmt::format(R"(
spouts: [{{id: in, type: file, path: in.txt, format: lines}}]
bolts:
  - {{id: out, type: file, path: out.txt, format: lines}}{}
streams:
  - {{from: in, to: items}}{}
)",
                                                                         bolts, streams));
  const Finished run = runMillrace({"run", topology, "--workers", workers, "--until-idle", "0.2"});
  EXPECT_EQ(run.status, 0) << run.err;
  return folder.read("out.txt");
}

TEST(Select, HoldsTheOriginalUntilEveryWorkerHasDeliveredItsItems) {
  EXPECT_EQ(outputOf(ScratchFolder(), R"(
  - {id: items, type: select, Ruleset: [{Name: only, EOTBytes: 0x3b}]}
  - id: slow
    type: action
    parallelism: 2
    Ruleset:
      - {Name: only, ClassName: command, ActionArgument: {Command: [sh, -c, sleep 0.2; printf x]}})",
                     R"(
  - {from: items, stream: done, to: slow, grouping: {type: ALL}}
  - {from: slow, stream: done, to: out}
  - {from: items, stream: bypass, to: out})",
                     "2"),
            "x\nx\nx\nx\na;b;\n");
}

TEST(Select, SplitsAFileLargerThanTheMemoryThatItUses) {
  constexpr int kFileMegabytes = 100;
  const ScratchFolder folder;
  const std::string record = "<i><n>" + std::string(1009, 'x') + "</n></i>\n";
  std::ofstream file(folder.path("big.xml"));
  file << "<r>";
  for (int i = 0; i < kFileMegabytes * 1024; ++i) file << record;
  file << "</r>" << std::flush;
  for (const std::string_view operation : {"EOTBytes: 0x0a", "XPath: /r/i"}) {
    std::ofstream(folder.path("out.txt"), std::ios::trunc).close();
    // Once the items are delivered, the original asks for the worker's peak.
    const std::string output = outputOf(folder,
                                        fmt::format(R"(
  - {{id: items, type: select, Ruleset: [{{Name: only, StoreField: ./big.xml, {}}}]}}
  - {{id: sink, type: file, path: /dev/null, format: lines, sync: false}}
  - id: peak
    type: action
    Ruleset:
      - Name: only
        ClassName: command
        ActionArgument: {{Command: [sh, -c, 'grep VmHWM /proc/$PPID/status | tr -dc 0-9']}})",
                                                    operation),
                                        R"(
  - {from: items, stream: done, to: sink}
  - {from: items, stream: bypass, to: peak}
  - {from: peak, stream: done, to: out})",
                                        "1");
    EXPECT_THAT(std::stoi(output) / 1024,
                testing::AllOf(testing::Gt(5), testing::Lt(kFileMegabytes * 2 / 3)))
        << operation;
  }
}

}  // namespace
}  // namespace millrace::test
