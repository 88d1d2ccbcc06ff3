#include <algorithm>
#include <csignal>

#include "tests/cluster/on_cluster.h"
#include "tests/cluster_rig/loose_workers.h"

namespace millrace::test {
namespace {

using Links = OnCluster;

TEST_F(Links, AConnectionThatThePeerGaveUpDuringAPartitionIsClosed) {
  const Host first;
  const Host second;
  LooseWorkers workers(writeTopology(folder_, "parted", "topology.workers: 2", 2), 2,
                       {{&first, &second}});
  workers.start();
  workers.start();
  const auto accepted = [&] {
    return outputOf(first.networkCommand(
        {"ss", "--tcp", "--no-header", "state", "established", "src", workers.linkAddress(0)}));
  };
  const Load load("parted");
  // A connection that is still in its handshake would time out by itself.
  await("work on the second worker", [&] {
    const proto::Status status = workers.status(1);
    return std::ranges::any_of(status.report().tasks(), &proto::TaskReport::executed);
  });
  load.awaitCatchingUp();
  ASSERT_NE(accepted(), "");
  second.setConnected(false);
  workers.process(1).signal(SIGSTOP);
  second.resetConnections();
  second.setConnected(true);
  EXPECT_TRUE(eventually([&] { return accepted().empty(); })) << accepted();
}

}  // namespace
}  // namespace millrace::test
