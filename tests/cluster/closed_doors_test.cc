#include <zmq.hpp>

#include "proto/frame.pb.h"
#include "tests/cluster/on_cluster.h"
#include "tests/cluster_rig/loose_workers.h"
#include "topology/transport/zmq_network.h"

namespace millrace::test {
namespace {

using ClosedDoors = OnCluster;

void awaitLine(const Process& worker, const std::string& words) {
  EXPECT_TRUE(eventually([&] { return worker.err().find(words) != std::string::npos; }))
      << worker.err();
}

TEST_F(ClosedDoors, APeerWithAnotherKeyIsRefusedAndGetsNoWork) {
  LooseWorkers workers(writeTopology(folder_, "keyed", "topology.peer.timeout.secs: 1", 2), 2);
  const Process& own = workers.start();
  const Process& stranger = workers.start(true);
  Load load("keyed");
  awaitLine(own, "refused a peer that does not have this topology's key");
  awaitLine(stranger, "refused a peer that does not have this topology's key");
  load.awaitMore();
  EXPECT_EQ(load.finish().lostLines, 0);
  const proto::Status status = workers.status(1);
  ASSERT_FALSE(status.report().tasks().empty());
  for (const proto::TaskReport& task : status.report().tasks()) EXPECT_EQ(task.executed(), 0);
}

// Knowing the public key is enough for CURVE's handshake, so only the allow-list stops the second.
TEST_F(ClosedDoors, SoIsOneInTheClearOrWithOnlyThePublicKey) {
  for (const bool encrypts : {false, true}) {
    LooseWorkers workers(writeTopology(folder_, "guarded"), 1);
    const Process& worker = workers.start();
    zmq::context_t context;
    zmq::socket_t socket(context, zmq::socket_type::push);
    socket.set(zmq::sockopt::linger, 0);
    if (encrypts) {
      const LinkKeys keys = LinkKeys::generate();
      socket.set(zmq::sockopt::curve_serverkey, workers.secrets().public_key());
      socket.set(zmq::sockopt::curve_publickey, keys.publicKey);
      socket.set(zmq::sockopt::curve_secretkey, keys.secretKey);
    }
    // One in the clear may see the mismatch first and hang up for good, which is worth no line.
    await("the refusal", [&] {
      socket.connect("tcp://" + workers.linkAddress(0));
      return worker.err().find("refused a peer that does not have") != std::string::npos;
    });
  }
}

TEST_F(ClosedDoors, APeerWithAnotherWireVersionIsRefused) {
  LooseWorkers workers(writeTopology(folder_, "versioned"), 1);
  const Process& worker = workers.start();
  zmq::context_t context;
  zmq::socket_t socket(context, zmq::socket_type::push);
  socket.set(zmq::sockopt::linger, 0);
  socket.set(zmq::sockopt::curve_serverkey, workers.secrets().public_key());
  socket.set(zmq::sockopt::curve_publickey, workers.secrets().public_key());
  socket.set(zmq::sockopt::curve_secretkey, workers.secrets().secret_key());
  socket.connect("tcp://" + workers.linkAddress(0));
  proto::Frame frame;
  frame.set_wire_version(9999);
  socket.send(zmq::buffer(frame.SerializeAsString()), zmq::send_flags::none);
  awaitLine(worker, "its wire version is not");
}

TEST_F(ClosedDoors, HttpNeedsTheTokenButForHealth) {
  LooseWorkers workers(writeTopology(folder_, "tokened"), 1);
  const Process& worker = workers.start();
  const std::string url = workers.httpUrl(0);
  const std::string& token = workers.secrets().token();
  const auto statusOf = [](const http::Call& call) {
    const Result<http::Answer> answer = http::send(call);
    return answer ? answer->status : 0;
  };
  await("readiness", [&] { return statusOf({url + "/readyz"}) == 200; });
  EXPECT_EQ(statusOf({url + "/api/status"}), 401);
  EXPECT_EQ(statusOf({url + "/api/status", {"Authorization: Bearer wrong"}}), 401);
  EXPECT_EQ(statusOf({url + "/api/status", {"Authorization: Bearer " + token}}), 200);
  EXPECT_EQ(statusOf({url + "/relayed/api/status", {}, "POST", ""}), 401);
  EXPECT_EQ(statusOf({url + "/relayed/api/status", {}, "POST", "wrong"}), 401);
  EXPECT_EQ(statusOf({url + "/relayed/api/status", {}, "POST", token}), 200);
  EXPECT_THAT(worker.err(), testing::Not(testing::HasSubstr(token)));
}

}  // namespace
}  // namespace millrace::test
