// Real TCP links between workers that break, and come back.
#include <fmt/core.h>

#include <csignal>

#include "tests/cluster/on_cluster.h"
#include "tests/cluster_rig/loose_workers.h"
#include "topology/metrics/totals.h"

namespace millrace::test {
namespace {

using BrokenLinks = OnCluster;

proto::TaskReport spoutOf(const LooseWorkers& workers) {
  return spoutTotal(workers.status(0).report());
}

TEST_F(BrokenLinks, WhatAResetLosesIsReplayedAndCounted) {
  LooseWorkers workers(writeTopology(folder_, "reset", "topology.peer.timeout.secs: 600", 2), 2);
  const int port = freePort();
  const Words relaying{"socat", fmt::format("TCP-LISTEN:{},bind=127.0.0.1,fork,reuseaddr", port),
                       "TCP:" + workers.linkAddress(1)};
  std::optional<Process> relay(relaying);
  workers.give(0, "peers", fmt::format("0 0 {}\n1 0 127.0.0.1:{}\n", workers.linkAddress(0), port));
  workers.start();
  workers.start();
  Load load("reset");
  await("work in both workers", [&] {
    const proto::Status status = workers.status(1);
    return std::ranges::any_of(status.report().tasks(), &proto::TaskReport::executed);
  });
  const uint64_t failedBefore = spoutOf(workers).failed();

  // Closing a socket that has unread bytes resets it, and those frames are gone.
  ::killpg(relay->pid(), SIGSTOP);
  await("frames to wait in the relay", [&] { return spoutOf(workers).pending() >= 100; });
  relay.emplace(relaying);

  await("1,000 messages", [&] { return spoutOf(workers).accepted() >= 1000; });
  EXPECT_EQ(load.finish().lostLines, 0);
  const proto::TaskReport spout = spoutOf(workers);
  EXPECT_GT(spout.failed(), failedBefore);
  EXPECT_EQ(spout.retried(), spout.failed());
  EXPECT_EQ(spout.dead_lettered(), 0);
  EXPECT_THAT(http::send({workers.httpUrl(0) + "/metrics"})->body,
              testing::ContainsRegex(R"(millrace_attempts_failed_total\{[^}]*\} [1-9])"));
}

TEST_F(BrokenLinks, ASpoutsWorkerThatReturnsOnTheSamePortGetsItsAcks) {
  LooseWorkers workers(writeTopology(folder_, "returning", "topology.workers: 2", 2), 2);
  workers.start();
  workers.start();
  Load load("returning");
  load.awaitMore();
  workers.restart(0);
  const auto executedByPeer = [&] {
    proto::TaskReport sum;
    const proto::Status status = workers.status(1);
    for (const proto::TaskReport& task : status.report().tasks()) addTask(sum, task);
    return sum.executed();
  };
  await("the new process", [&] { return spoutOf(workers).accepted() > 0; });
  const uint64_t before = executedByPeer();
  await("work for the peer", [&] { return executedByPeer() > before + 100; });
  EXPECT_EQ(load.finish().lostLines, 0);
  await("every ack", [&] { return spoutOf(workers).pending() == 0; });
  const proto::TaskReport spout = spoutOf(workers);
  EXPECT_EQ(spout.timed_out(), 0);
  EXPECT_EQ(spout.accepted(), spout.received());
}

}  // namespace
}  // namespace millrace::test
