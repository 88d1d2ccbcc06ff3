#include <csignal>

#include "tests/end_to_end/trial_flow.h"

namespace millrace::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

using Running = TrialFlow;

TEST_F(Running, StopsWhenIdleWithATableOfCounts) {
  for (const int workers : {1, 3}) {
    folder.write("out.txt", "");
    send(0, 2000);
    const Finished run = runMillrace(
        {"run", definition(), "--workers", std::to_string(workers), "--until-idle", "0.2"},
        options);
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_THAT(run.err, ContainsRegex("\nin +1 +2000 +2000 +0 +0 +0 "));
    expectEachOnce(2000);
  }
}

TEST_F(Running, DrainsOnASignalSoThatNothingIsLostOrRepeated) {
  send(0, 60'000);
  for (const int signal : {SIGINT, SIGTERM}) {
    const size_t before = arrivals().size();
    Process run(millraceCommand({"run", definition(), "--workers", "2"}), options);
    ASSERT_TRUE(arrive(std::min<size_t>(before + 1, 60'000)));
    ASSERT_TRUE(
        eventually([&] { return run.err().find("worker 1 started") != std::string::npos; }));
    // As a terminal does, to the workers too.
    ::killpg(run.pid(), signal);
    EXPECT_EQ(run.wait().status, 0);
  }
  runMillrace({"run", definition(), "--until-idle", "0.2"}, options);
  expectEachOnce(60'000);
}

TEST_F(Running, RestartsEitherWorkerAndLosesNothing) {
  Process run(millraceCommand({"run", definition(), "--workers", "2"}), options);
  for (const int worker : {1, 0}) {
    const size_t before = arrivals().size();
    const int first = worker * 20'000;
    Process sender(millraceCommand({"send", url, "--queue", "in"}),
                   {numbered(first, first + 20'000)});
    ASSERT_TRUE(arrive(before + 1));
    ::kill(pidOf(worker, run.err()), SIGKILL);
    EXPECT_TRUE(arrive(before + 20'000));
    EXPECT_TRUE(eventually([&] {
      return run.err().find(fmt::format("worker {} died of signal 9", worker)) != std::string::npos;
    }));
  }
  run.signal(SIGTERM);
  EXPECT_EQ(run.wait().status, 0);
}

TEST_F(Running, GoesRoundAWorkerThatHangs) {
  const std::string file = definition();
  folder.write("copy.yaml", "config: {topology.peer.timeout.secs: 1}" + folder.read("copy.yaml"));
  Process run(millraceCommand({"run", file, "--workers", "2"}), options);
  send(0, 100);
  ASSERT_TRUE(arrive(100));
  ::kill(pidOf(1, run.err()), SIGSTOP);
  send(100, 200);
  EXPECT_TRUE(arrive(200));
  EXPECT_THAT(run.err(), HasSubstr("lost worker 1: it has been silent"));
}

TEST_F(Running, NamesABrokerThatIsNotThereAndKeepsTrying) {
  broker.signal(SIGTERM);
  broker.wait();
  Process run(millraceCommand({"run", definition(), "--until-idle", "0.2"}), options);
  const std::string address = fmt::format("127.0.0.1:{}", port);
  ASSERT_TRUE(eventually(
      [&] { return run.err().find(address + ": Connection refused") != std::string::npos; }));
  const Process again(millraceCommand({"broker", "--listen", address}));
  EXPECT_EQ(run.wait().status, 0);
}

}  // namespace
}  // namespace millrace::test
