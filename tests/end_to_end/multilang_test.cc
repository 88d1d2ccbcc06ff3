#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>

#include "tests/support/process.h"

namespace millrace::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// The protocol's framing and handshake. `hear` sets `frame`, and of that `id` and `tuple`.
constexpr std::string_view kPrelude = R"sh(
say() { printf '%s\nend\n' "$1"; }
hear() {
  read -r frame && read -r _ || exit
  id=${frame#*\"id\":}; id=${id%%[,\}]*}
  tuple=${frame#*\"tuple\":}; tuple=${tuple%\}}
}
answer() { say "{\"command\":\"$1\",\"id\":$id}"; }
emit() { say "{\"command\":\"emit\",\"need_task_ids\":false,$1}"; }
hear; printf '%s\n' "$frame" >> handshakes; say "{\"pid\": $$}"
)sh";

class Multilang : public testing::Test {
 protected:
  // `cases` are arms of a `case` on the frame. Any other tuple is passed on.
  Finished runBolt(std::string_view cases, std::string_view keys, const std::string& input,
                   std::string_view format = "lines", std::string_view moreStreams = "") {
    folder.write("bolt.sh", fmt::format(R"sh({}
while hear; do case $frame in
  *__heartbeat*) say '{{"command":"sync"}}';;
  {}
  *) emit "\"anchors\":[$id],\"tuple\":$tuple"; answer ack;;
esac; done)sh",
                                        kPrelude, cases));
    const std::string file = folder.write("bolt.yaml", fmt::format(R"(
name: words
spouts: [{{id: in, type: file, path: stdin, format: {0}, deadLetter: dead, attempts: 2, backoff: 1ms}}]
bolts:
  - {{id: child, type: shell, command: [sh, bolt.sh], {1}}}
  - {{id: out, type: file, path: out, format: {0}}}
streams: [{{from: in, to: child}}, {{from: child, to: out}}, {2}])",
                                                                   format, keys, moreStreams));
    return runMillrace({"run", file}, {.input = input});
  }

  std::string spoutTopology(std::string_view script, std::string_view keys = "") {
    folder.write("spout.sh", std::string(kPrelude) + std::string(script));
    return folder.write("spout.yaml", fmt::format(R"(
name: numbers
spouts: [{{id: child, type: shell, command: [sh, spout.sh], deadLetter: dead, {}}}]
bolts:
  - {{id: check, type: action, Ruleset: [{{Name: r, XPatternGroup: [{{Pattern: ^2$}}]}}]}}
  - {{id: out, type: file, path: out, format: lines}}
streams: [{{from: child, to: check}}, {{from: check, stream: done, to: out}}])",
                                                  keys));
  }

  ScratchFolder folder;
};

TEST_F(Multilang, FieldsKeepTheirTypesAndTheHandshakeNamesThem) {
  const Finished run = runBolt(
      "",
      "inputFields: [body, n, x, JMSType, absent], outputFields: [body, a, b, JMSType, c], "
      "conf: {size: 10, label: '007', list: [true]}",
      R"({"headers":{"JMSType":"t"},"properties":{"n":9007199254740993,"x":2.5},"body":"é\nend\n"})",
      "jsonl");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(folder.read("out"),
              HasSubstr(R"({"JMSType":"t","JMSPriority":4},"properties":{"a":9007199254740993,)"
                        R"("b":2.5,"c":null},"body":"é\nend\n")"));
  EXPECT_THAT(
      folder.read("handshakes"),
      AllOf(HasSubstr(R"("conf":{"size":10,"label":"007","list":[true],"topology.name":"words"})"),
            HasSubstr(R"("taskid":1,"componentid":"child")"),
            HasSubstr(R"("source->stream->fields":{"in":{"default":["body","n","x","JMSType")")));
}

TEST_F(Multilang, ABoltMayBatchOnTicksAskForTaskIdsAndUseOtherStreams) {
  const Finished run = runBolt(R"sh(
  *__tick*) answer ack; tick=$id; [ "$count" = xxx ] || continue; count=
    emit "\"anchors\":[$first,$last,$tick],\"tuple\":[\"batch\"]"
    say '{"command":"emit","stream":"side",
          "tuple":[{"no":"anchor"}]}';;
  '[]') for id in $held; do answer ack; done;;
  *'"in"'*) count=x$count; held="$held $id"; first=${first:-$id}; last=$id;;)sh",
                               "tick: 20ms, outputStreams: {side: [body]}", "a\nb\nc\n", "lines",
                               "{from: child, stream: side, to: out}");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(folder.read("out"), "batch\n{\"no\":\"anchor\"}\n");
}

TEST_F(Multilang, WhatTheProgramSaysReachesTheLogAndTheDeadLetter) {
  const Finished run = runBolt(R"sh(
  *bad*) head -c 1000000 /dev/zero | tr '\0' x >&2; printf '\non stderr\n' >&2
    say '{"command":"log","msg":"noted","level":3}'; say '{"command":"log","msg":"hidden","level":1}'
    say '{"command":"metrics","name":"any","params":1}'
    say '{"command":"error","msg":"Traceback\nValueError: no good"}'; answer fail;;)sh",
                               "", "a\nbad\nb\n");
  EXPECT_EQ(folder.read("out"), "a\nb\n");
  EXPECT_THAT(folder.read("dead"), AllOf(HasSubstr("the program failed it: ValueError: no good"),
                                         HasSubstr(R"("millrace_attempts":2)")));
  EXPECT_TRUE(testing::Value(run.err, AllOf(HasSubstr("child: on stderr"),
                                            HasSubstr("child: noted"), Not(HasSubstr("hidden")))));
}

TEST_F(Multilang, OnlyTheTupleThatBreaksTheProgramIsDeadLettered) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"exit 3", "sh exited with status 3"},
      {"answer fail; exit 1", "the program failed it"},
      {"echo hello; answer ack", R"(wrote \"hello)"},
      {R"(emit '"tuple":[1,2]')", "emitted 2 values"},
      {R"(emit '"stream":"other","tuple":[1]')", "add it to outputStreams"},
      {R"(id='"999"'; answer ack)", "has answered or never got"},
  };
  for (const auto& [misdeed, why] : cases) {
    folder.write("out", "");
    folder.write("dead", "");
    const Finished run = runBolt(fmt::format("*bad*) {};;", misdeed), "", "a\nbad\nb\n");
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(folder.read("out"), "a\nb\n") << misdeed;
    EXPECT_THAT(folder.read("dead"), AllOf(HasSubstr(why), HasSubstr(R"("body":"bad")"),
                                           HasSubstr(R"("millrace_bolt":"child")")));
    EXPECT_EQ(std::ranges::count(folder.read("dead"), '\n'), 1) << misdeed;
  }
}

TEST_F(Multilang, AProgramThatHangsIsRestartedAndABusyOneIsNot) {
  const Finished run =
      runBolt(R"sh(
  *hang*) mkdir once 2> /dev/null && sleep 100; answer ack;;
  *slow*) sleep 0.2; answer ack;;)sh",
              "timeout: 2s", "hang\n" + fmt::format("{0}{0}{0}", "slow\nslow\nslow\nslow\nslow\n"));
  EXPECT_THAT(run.err, HasSubstr("was silent for its timeout of 2s"));
  EXPECT_EQ(std::ranges::count(folder.read("handshakes"), '\n'), 2);
  EXPECT_EQ(folder.read("dead"), "");
}

TEST_F(Multilang, OnlyTheSilentOneOfTwoProgramsIsRestartedAndItsTupleIsReplayed) {
  const Finished run = runBolt(R"sh(
  *hang*) mkdir once 2> /dev/null && sleep 100
    until [ $(wc -l < handshakes) -ge 3 ]; do sleep 0.05; done
    emit "\"anchors\":[$id],\"tuple\":$tuple"; answer ack;;)sh",
                               "timeout: 2s, parallelism: 2", "hang\n");
  EXPECT_THAT(run.err, testing::ContainsRegex("\nin +1 +1 +1 +0 +0 +0 +1 +1 +1 "));
  EXPECT_EQ(std::ranges::count(folder.read("handshakes"), '\n'), 3);
  EXPECT_EQ(folder.read("out"), "hang\n");
}

TEST_F(Multilang, AProgramThatNeverShakesHandsStopsTheRun) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"[no-such-program]", "No such file"},
      {"[sh, -c, 'echo usage; exit 2']", "status 2; its output ended with \"usage\""},
  };
  for (const auto& [command, why] : cases) {
    const Finished run = runMillrace(
        {"try", folder.write("bolt.yaml", fmt::format("type: shell\ncommand: {}", command))},
        {.input = "{}"});
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.err, AllOf(HasSubstr(why), HasSubstr("before it answered")));
  }
}

// Emits 1, 2 and 3, and notes every other command.
constexpr std::string_view kCountingSpout = R"sh(
n=0
while hear; do
  case $frame in
    *next*) [ $n -lt 3 ] && n=$((n + 1)) && emit "\"id\":[$n],\"tuple\":[$n]";;
    *) printf '%s\n' "$frame" >> told;;
  esac
  say '{"command":"sync"}'
done)sh";

TEST_F(Multilang, ASpoutIsToldWhatBecameOfEachTuple) {
  for (const std::string after : {"ack", "fail"}) {
    for (const std::string_view file : {"out", "dead", "told"}) folder.write(file, "");
    Process run(
        millraceCommand({"run", spoutTopology(kCountingSpout, "afterDeadLetter: " + after)}));
    EXPECT_TRUE(eventually([&] { return std::ranges::count(folder.read("told"), '\n') == 4; }));
    run.signal(SIGTERM);
    EXPECT_EQ(run.wait().status, 0);
    EXPECT_EQ(folder.read("out"), "1\n3\n");
    EXPECT_THAT(folder.read("dead"), HasSubstr(R"("body":"2")"));
    EXPECT_THAT(folder.read("told"),
                AllOf(testing::StartsWith(R"({"command":"activate")"),
                      HasSubstr(R"("ack","id":[1])"), HasSubstr(after + R"(","id":[2])"),
                      HasSubstr(R"("ack","id":[3])"), HasSubstr("deactivate")));
  }
}

TEST_F(Multilang, ASpoutThatDiesIsRestartedAndOneThatExitsHasFinished) {
  const Finished run = runMillrace({"run", spoutTopology(R"sh(
if mkdir once 2> /dev/null; then emit '"id":"old","tuple":["first"]'; exit 1; fi
hear; printf '%s\n' "$frame" > told
emit '"tuple":["second"]')sh")});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, HasSubstr("exited with status 1; restarting it"));
  EXPECT_EQ(folder.read("out"), "first\nsecond\n");
  EXPECT_THAT(folder.read("told"), HasSubstr("\"activate\""));
}

}  // namespace
}  // namespace millrace::test
