#include <csignal>
#include <filesystem>

#include "tests/end_to_end/trial_flow.h"

// The verbs for submitted topologies, on the local scheduler.
namespace millrace::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Submitted : public TrialFlow {
 protected:
  void TearDown() override { call({"kill", "copy", "--wait", "0"}); }

  Finished call(std::vector<std::string> arguments) const {
    return runMillrace(std::move(arguments), options);
  }
  std::string succeed(std::vector<std::string> arguments) const {
    const Finished finished = call(std::move(arguments));
    EXPECT_EQ(finished.status, 0) << finished.err;
    return finished.out;
  }
  bool statusShows(const std::string& text) const {
    return eventually(
        [&] { return call({"status", "copy", "--json"}).out.find(text) != std::string::npos; });
  }
};

TEST_F(Submitted, RunsInTheBackgroundUntilItIsKilled) {
  EXPECT_EQ(succeed({"list", "--json"}), "[]\n");
  EXPECT_THAT(succeed({"submit", definition()}), HasSubstr("copy is ready"));
  // The workers go by the record, and need neither the file nor the variable.
  std::filesystem::remove(folder.path("copy.yaml"));
  options.environment.erase(options.environment.begin());
  send(0, 100);
  EXPECT_TRUE(statusShows(R"("totals":{"received":100,"accepted":100,"dead_lettered":0)"));
  EXPECT_THAT(succeed({"list"}), testing::ContainsRegex("copy +running +1 +100 +100"));
  succeed({"scale", "copy", "--workers", "2"});
  const pid_t worker = pidOf(1, succeed({"logs", "copy"}));
  EXPECT_EQ(std::filesystem::status(folder.path("home/copy")).permissions(),
            std::filesystem::perms::owner_all);
  succeed({"kill", "copy"});
  EXPECT_EQ(succeed({"list", "--json"}), "[]\n");
  EXPECT_NE(::kill(worker, 0), 0);
  expectEachOnce(100);
}

TEST_F(Submitted, ScalesUnderLoadWithNoLossAndNoDuplicate) {
  succeed({"submit", definition("", 1)});
  int sent = 0;
  for (const auto& [tasks, workers] :
       {std::pair("mark=8", "3"), {"in=3", "3"}, {"mark=2", "2"}, {"in=1", "1"}}) {
    Process sender(millraceCommand({"send", url, "--queue", "in"}),
                   {numbered(sent, sent + 30'000)});
    ASSERT_TRUE(arrive(sent + 1));
    succeed({"scale", "copy", tasks, "--workers", workers});
    ASSERT_TRUE(arrive(sent += 30'000));
  }
  EXPECT_TRUE(statusShows(R"("accepted":120000,"dead_lettered":0)"));
  EXPECT_TRUE(statusShows(R"("retried":0,"acked":120000,"failed":0,"timed_out":0,"pending":0)"));
  expectEachOnce(sent);
}

TEST_F(Submitted, ScalingABoltGivesEachNewTaskWorkAndRestartsNoWorker) {
  succeed({"submit", definition()});
  succeed({"scale", "copy", "--workers", "2"});
  Process sender(millraceCommand({"send", url, "--queue", "in"}), {numbered(0, 30'000)});
  ASSERT_TRUE(arrive(1));
  const std::string log = succeed({"logs", "copy"});
  succeed({"scale", "copy", "mark=6"});
  send(30'000, 31'000);
  ASSERT_TRUE(statusShows(R"("accepted":31000,"dead_lettered":0)"));
  const std::string tasks = succeed({"status", "copy", "--tasks"});
  for (int task = 0; task < 6; ++task) {
    EXPECT_THAT(tasks, testing::ContainsRegex(fmt::format("\nmark +{} +[01] +[1-9]", task)));
  }
  for (const int worker : {0, 1}) {
    EXPECT_EQ(pidOf(worker, succeed({"logs", "copy"})), pidOf(worker, log));
  }
  expectEachOnce(31'000);
}

TEST_F(Submitted, TakesNothingWhileDeactivated) {
  succeed({"submit", definition()});
  succeed({"deactivate", "copy"});
  send(0, 10);
  EXPECT_THAT(succeed({"status", "copy"}), HasSubstr("copy is deactivated"));
  EXPECT_THAT(arrivals(), testing::IsEmpty());
  succeed({"activate", "copy"});
  EXPECT_TRUE(arrive(10));
}

TEST_F(Submitted, AChangedFileUpdatesIt) {
  succeed({"submit", definition()});
  succeed({"scale", "copy", "--workers", "2"});
  EXPECT_THAT(succeed({"submit", definition()}), HasSubstr("unchanged"));
  EXPECT_THAT(succeed({"submit", definition("", 5)}),
              AllOf(HasSubstr("tasks of mark: 2 -> 5"), Not(HasSubstr("draining"))));
  EXPECT_EQ(succeed({"submit", definition("new ", 5), "--dry-run"}), "change bolt mark: Ruleset\n");
  send(0, 1);
  ASSERT_TRUE(arrive(1));
  succeed({"submit", definition("new ", 5)});
  send(1, 2);
  ASSERT_TRUE(arrive(2));
  EXPECT_EQ(folder.read("out.txt"), "0\nnew 1\n");
  EXPECT_TRUE(statusShows(R"("revision":2,"epoch":0,"worker_count":2)"));
}

TEST_F(Submitted, ARefusedCallLeavesItAsItWas) {
  succeed({"submit", definition()});
  const std::string record = folder.read("home/copy/record");
  const std::string other = folder.write(
      "other.yaml",
      "{name: copy, spouts: [{id: a, type: file, path: x}], streams: [{from: a, to: discard}]}");
  const std::pair<std::vector<std::string>, std::string> cases[] = {
      {{"scale", "copy", "mrak=2"}, R"(did you mean "mark"?)"},
      {{"scale", "copy", "mark=0"}, "from 1 to"},
      {{"scale", "copy", "mark"}, "BOLT=N"},
      {{"scale", "copy", "--workers", "0"}, "from 1 to 1000"},
      {{"status", "cpoy"}, R"(did you mean "copy"?)"},
      {{"kill", ".."}, "can't name"},
      {{"submit", folder.write("cycle.yaml", R"(
spouts: [{id: in, type: file, path: x}]
bolts: [{id: a, type: log}, {id: b, type: log}]
streams: [{from: in, to: a}, {from: a, to: b}, {from: b, to: a}])")},
       "makes a cycle, a -> b -> a"},
      {{"submit", other}, "is in use by another topology"},
      {{"submit", folder.write("wrong.yaml", "name: copy")}, "needs a source"}};
  for (const auto& [arguments, complaint] : cases) {
    const Finished refused = call(arguments);
    EXPECT_EQ(refused.status, 2) << complaint;
    EXPECT_THAT(refused.err, HasSubstr(complaint));
  }
  EXPECT_EQ(folder.read("home/copy/record"), record);
}

TEST_F(Submitted, SaysWhyAWorkerIsNotReadyAndShowsNoSecret) {
  options.environment.front() = fmt::format("BROKER=amqp://me:hunter2@127.0.0.1:{}", freePort());
  const Finished submitted = call({"submit", definition(), "--wait", "1"});
  EXPECT_EQ(submitted.status, 1);
  EXPECT_TRUE(statusShows("Connection refused"));
  EXPECT_THAT(submitted.err, HasSubstr("did not become ready"));
  EXPECT_THAT(submitted.out + submitted.err + succeed({"logs", "copy"}) +
                  succeed({"status", "copy", "--json"}) + folder.read("home/copy/record"),
              Not(HasSubstr("hunter2")));
}

TEST_F(Submitted, SaysWhyItFailedAndStartsAgainOnSubmit) {
  const std::string file = folder.write(
      "copy.yaml",
      "{spouts: [{id: a, type: file, path: in.txt}], streams: [{from: a, to: discard}]}");
  const Finished failed = call({"submit", file});
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.err, HasSubstr("in.txt: No such file"));
  folder.write("in.txt", "{}\n");
  succeed({"submit", file});
  EXPECT_TRUE(statusShows(R"("accepted":1,)"));
}

}  // namespace
}  // namespace millrace::test
