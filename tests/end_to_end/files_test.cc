#include <fcntl.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>
#include <set>
#include <sstream>

#include "tests/support/process.h"
#include "topology/base/file_descriptor.h"

namespace millrace::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> linesOf(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::string numberedLines(int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format("line {:020}\n", i);
  return text;
}

constexpr std::string_view kStarted = "worker 0 started, pid ";

void killFirstWorker(const Process& run) {
  const std::string log = run.err();
  ::kill(std::stoi(log.substr(log.rfind(kStarted) + kStarted.size())), SIGKILL);
}

class Files : public testing::Test {
 protected:
  std::string copying(std::string_view spout, std::string_view sink) {
    return folder.write("copy.yaml", fmt::format(R"(
name: copy
config: {{topology.message.timeout.secs: 1}}
spouts: [{{id: in, type: file, backoff: 1ms, {}}}]
bolts: [{{id: out, type: file, {}}}]
streams: [{{from: in, to: out}}])",
                                                 spout, sink));
  }
  static bool says(const Process& process, std::string_view text) {
    return eventually([&] { return process.err().find(text) != std::string::npos; });
  }

  ScratchFolder folder;
};

TEST_F(Files, JsonLinesComeOutAsTheyWentIn) {
  const std::string lines =
      R"({"type":"map","headers":{"JMSType":"t","JMSPriority":1},"properties":{"n":1},"body":{"a":2.5}})"
      "\n"
      R"({"type":"bytes","headers":{"JMSPriority":4},"properties":{},"body_base64":"AP8="})"
      "\n";
  folder.write("in", lines);
  folder.write("new/out", "half a line");
  EXPECT_EQ(runMillrace({"run", copying("path: in", "path: new/out")}).status, 0);
  EXPECT_EQ(folder.read("new/out"), "half a line\n" + lines);
}

TEST_F(Files, PlainLinesAreReadAsPeopleSaveThem) {
  const Finished run =
      runMillrace({"run", copying("path: stdin, format: lines", "path: stdout, format: lines")},
                  {.input = "\xEF\xBB\xBFone\r\n\r\n two \n\xFF\n\nlast"});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.out, "one\n two \n\xFF\nlast\n");
}

TEST_F(Files, ALineThatIsNoMessageIsDeadLetteredAndTheRestGoOn) {
  folder.write("in", "{\"body\":\"a\"}\n\n{\"body\":\n{\"body\":\"b\"}\n");
  const Finished run = runMillrace({"run", copying("path: in", "path: out, format: lines")});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, HasSubstr("in.dead.jsonl"));
  EXPECT_EQ(folder.read("out"), "a\nb\n");
  EXPECT_THAT(
      linesOf(folder.read("in.dead.jsonl")),
      ElementsAre(AllOf(HasSubstr("in:3: not valid JSON"), HasSubstr(R"("millrace_line":3)"),
                        HasSubstr(R"("body":"{\"body\":")"))));
}

TEST_F(Files, AMessageChoosesItsFileOnlyBeneathTheFixedFolder) {
  std::string input;
  for (const std::string_view to : {"eu", "us/east", "../escaped", "eu", "eu.txt/below"}) {
    input += fmt::format(R"({{"properties":{{"to":"{0}"}},"body":"{0}"}})"
                         "\n",
                         to);
  }
  folder.write("in", input);
  folder.write("out/eu.txt", "");
  const std::string file = copying("path: in", "path: 'out/##to##.txt', format: lines");
  EXPECT_EQ(runMillrace({"run", file}).status, 0);
  EXPECT_EQ(folder.read("out/eu.txt"), "eu\neu\n");
  EXPECT_EQ(folder.read("out/us/east.txt"), "us/east\n");
  EXPECT_FALSE(std::filesystem::exists(folder.path("escaped.txt")));
  EXPECT_THAT(linesOf(folder.read("in.dead.jsonl")),
              ElementsAre(HasSubstr("lies outside"), HasSubstr("eu.txt/below")));
}

TEST_F(Files, WhatCannotWorkStopsTheRunWithItsCause) {
  folder.write("in", "0123456789\n");
  folder.write("returns", "one\rtwo\r");
  folder.write("wide", std::string("\xFF\xFE{\0}\0", 6));
  const std::tuple<std::string_view, std::string_view, int, std::string_view> cases[] = {
      {"path: absent", "path: out", 1, "absent: No such file"},
      {"path: .", "path: out", 1, "Is a directory"},
      {"path: returns, format: lines", "path: out", 1, "it has CR but no LF"},
      {"path: wide", "path: out", 1, "UTF-16"},
      {"path: in, maxLineSize: 5", "path: out", 1, "line 1 is longer than 5 bytes"},
      {"path: in, deadLetter: in/dead", "path: out", 1, "cannot write dead letters"},
      {"path: in", "path: in/out", 1, "cannot write to"},
      {"path: in, deadLetter: ./in", "path: out", 2, "the file being read"},
      {"path: in, format: csv", "path: out", 2, "format"},
  };
  for (const auto& [spout, sink, status, why] : cases) {
    const Finished run = runMillrace({"run", copying(spout, sink)});
    EXPECT_EQ(run.status, status) << spout;
    EXPECT_THAT(run.err, HasSubstr(why));
  }
}

TEST_F(Files, AFullDiskHoldsTheFlowBackUntilThereIsRoom) {
  const std::string lines = numberedLines(50'000);
  folder.write("in", lines);
  std::filesystem::create_symlink("/dev/full", folder.path("out"));
  Process run(millraceCommand(
      {"run", copying("path: in, format: lines, attempts: 1", "path: out, format: lines")}));
  ASSERT_TRUE(says(run, "No space left on device")) << run.err();
  std::filesystem::remove(folder.path("out"));
  EXPECT_EQ(run.wait().status, 0);
  EXPECT_TRUE(folder.read("out") == lines);
  EXPECT_EQ(folder.read("in.dead.jsonl"), "");
}

TEST_F(Files, AWriteThatIsCutShortLeavesNoHalfLineAndIsNotRepeated) {
  const std::string lines = numberedLines(20'000);
  folder.write("in", lines);
  std::vector<std::string> command{"sh", "-c", R"(ulimit -S -f 100; exec "$@")", "--"};
  std::ranges::copy(
      millraceCommand({"run", copying("path: in, format: lines", "path: out, format: lines")}),
      std::back_inserter(command));
  Process run(command);
  ASSERT_TRUE(says(run, "File too large")) << run.err();
  rlimit limit{};
  ::getrlimit(RLIMIT_FSIZE, &limit);
  ASSERT_EQ(::prlimit(run.pid(), RLIMIT_FSIZE, &limit, nullptr), 0);
  EXPECT_EQ(run.wait().status, 0);
  EXPECT_TRUE(folder.read("out") == lines);
}

TEST_F(Files, APipeIsReadAsItsLinesArrive) {
  ASSERT_EQ(::mkfifo(folder.path("in").c_str(), 0600), 0);
  FileDescriptor pipe(::open(folder.path("in").c_str(), O_RDWR | O_CLOEXEC));
  Process run(
      millraceCommand({"run", copying("path: in, format: lines", "path: out, format: lines")}));
  ASSERT_EQ(::write(pipe.get(), "one\ntw", 6), 6);
  EXPECT_TRUE(eventually([&] { return folder.read("out") == "one\n"; }));
  ASSERT_EQ(::write(pipe.get(), "o\n", 2), 2);
  pipe = {};
  EXPECT_EQ(run.wait().status, 0);
  EXPECT_EQ(folder.read("out"), "one\ntwo\n");
}

// The sink waits for its file's lock, so lines are pending when the spout's worker is killed.
class KilledReader : public Files {
 protected:
  Finished run(const std::string& shellLine, std::string_view path) {
    folder.write("in", lines + "{\n");
    FileDescriptor lock(::open(folder.write("out", "").c_str(), O_RDONLY | O_CLOEXEC));
    const std::string file =
        copying(fmt::format("path: {}, deadLetter: dead", path), "path: out, format: lines");
    Process run(
        {"bash", "-c", "cd $2; " + shellLine, millraceCommand({}).front(), file, folder.path()});
    for (int kills = 0; kills < 2; ++kills) {
      const size_t before = folder.read("out").size();
      EXPECT_TRUE(eventually([&] { return folder.read("out").size() > before || !run.running(); }));
      ::flock(lock.get(), LOCK_EX);
      const size_t logged = run.err().size();
      if (run.running()) killFirstWorker(run);
      eventually(
          [&] { return run.err().find(kStarted, logged) != std::string::npos || !run.running(); });
      ::flock(lock.get(), LOCK_UN);
    }
    return run.wait();
  }

  static constexpr int kLines = 300'000;
  const std::string lines = [] {
    std::string text;
    for (int line = 0; line < kLines; ++line) text += fmt::format("{{\"body\":\"{}\"}}\n", line);
    return text;
  }();
};

TEST_F(KilledReader, LosesNoLineOfStandardInputOrOfAnInheritedPipe) {
  const std::pair<std::string, std::string_view> cases[] = {
      {"cat in | $0 run $1 --workers 2", "stdin"},
      {"$0 run $1 --workers 2 < in", "stdin"},
      {"$0 run $1 --workers 2 7< <(cat in)", "/dev/fd/7"}};
  for (const auto& [shellLine, path] : cases) {
    SCOPED_TRACE(shellLine);
    folder.write("dead", "");
    const Finished finished = run(shellLine, path);
    EXPECT_EQ(finished.status, 0) << finished.err;
    EXPECT_THAT(finished.err, HasSubstr("died of signal 9"));
    const std::vector<std::string> written = linesOf(folder.read("out"));
    EXPECT_EQ(std::set(written.begin(), written.end()).size(), kLines);
    EXPECT_THAT(folder.read("dead"), HasSubstr(fmt::format("\"millrace_line\":{}", kLines + 1)));
  }
}

TEST_F(KilledReader, OfANamedPipeFailsTheRun) {
  const Finished finished = run("mkfifo pipe; cat in > pipe & $0 run $1 --workers 2", "pipe");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, HasSubstr("lines that can't be read again"));
}

TEST_F(Files, AStopThatLeavesLinesOfAPipeUnfinishedFailsTheRun) {
  std::filesystem::create_symlink("/dev/full", folder.path("out"));
  const std::string file = copying("path: stdin, format: lines", "path: out");
  for (const bool dies : {false, true}) {
    Process run(millraceCommand({"run", file, "--workers", "2"}), {.input = "a\nb\n"});
    ASSERT_TRUE(says(run, "No space left on device")) << run.err();
    run.signal(SIGTERM);
    ASSERT_TRUE(says(run, "signal again"));
    dies ? killFirstWorker(run) : run.signal(SIGTERM);
    const Finished finished = run.wait();
    EXPECT_EQ(finished.status, 1);
    EXPECT_THAT(finished.err, HasSubstr(dies ? "a worker died" : "2 lines of stdin unfinished"));
  }
}

TEST_F(Files, LinesThatWaitedWhileTheFileWasRotatedGoToTheNewOne) {
  ASSERT_EQ(::mkfifo(folder.path("in").c_str(), 0600), 0);
  FileDescriptor pipe(::open(folder.path("in").c_str(), O_RDWR | O_CLOEXEC));
  Process run(
      millraceCommand({"run", copying("path: in, format: lines", "path: out, format: lines")}));
  ASSERT_EQ(::write(pipe.get(), "one\n", 4), 4);
  ASSERT_TRUE(eventually([&] { return folder.read("out") == "one\n"; }));
  FileDescriptor old(::open(folder.path("out").c_str(), O_RDONLY | O_CLOEXEC));
  ::flock(old.get(), LOCK_EX);
  ASSERT_EQ(::write(pipe.get(), "two\n", 4), 4);
  const std::string waiter = fmt::format("-> FLOCK  ADVISORY  WRITE {} ", run.pid());
  ASSERT_TRUE(eventually(
      [&] { return Process({"grep", "-qe", waiter, "/proc/locks"}).wait().status == 0; }));
  std::filesystem::remove(folder.path("out"));
  old = {};
  pipe = {};
  EXPECT_EQ(run.wait().status, 0);
  EXPECT_EQ(folder.read("out"), "two\n");
}

TEST_F(Files, ItemsGetIdsOfTheirOwnThatAreTheSameEachTime) {
  const std::string file = folder.write("cut.yaml", R"(
name: cut
spouts: [{id: in, type: file, path: stdin}]
bolts:
  - {id: cut, type: select, Ruleset: [{Name: lines, EOTBytes: 0x0a, Offtail: 1}]}
  - {id: out, type: file, path: stdout}
streams: [{from: in, to: cut}, {from: cut, stream: done, to: out}])");
  const Process::Options source{R"({"headers":{"JMSMessageID":"ID:1"},"body":"a\na\n"})"};
  const std::vector<std::string> items = linesOf(runMillrace({"run", file}, source).out);
  ASSERT_THAT(items, ElementsAre(HasSubstr(R"("JMSMessageID":"ID:)"), HasSubstr("JMSMessageID")));
  EXPECT_NE(items[0], items[1]);
  EXPECT_EQ(linesOf(runMillrace({"run", file}, source).out), items);
}

TEST_F(Files, TheLogBoltLogsSafelyAndPassesOn) {
  const std::string file = folder.write("log.yaml", R"(
name: log
spouts: [{id: in, type: file, path: stdin, format: lines}]
bolts:
  - {id: short, type: log, message: 'got ##body##', level: warn, maxSize: 12}
  - {id: whole, type: log}
streams: [{from: in, to: short}, {from: short, to: whole}])");
  const Finished run = runMillrace({"run", file}, {.input = "a\x1b[2J and more\n"});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err,
              AllOf(testing::ContainsRegex(R"(warn.*short: got a.*\.\.\.)"),
                    HasSubstr(R"("body":"a\u001B[2J and more")"), testing::Not(HasSubstr("\x1b"))));
}

}  // namespace
}  // namespace millrace::test
