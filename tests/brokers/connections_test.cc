// Signing in, TLS, failover, heartbeats, and what is said when a broker refuses.
#include <fmt/core.h>

#include <csignal>

#include "tests/brokers/support/flow.h"
#include "topology/base/clock.h"

namespace millrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

struct Attempt {
  std::string name;
  std::string keys;
  // What the one line of complaint says; empty if the attempt works.
  std::string complaint;
};

// Side by side, since RabbitMQ takes three seconds to refuse a password.
void expectOutcomes(Broker broker, const std::vector<Attempt>& attempts) {
  std::vector<std::pair<Queue, std::unique_ptr<Flow>>> runs;
  for (const Attempt& attempt : attempts) {
    const Queue queue(urlOf(broker));
    queue.send({"a"});
    runs.emplace_back(
        queue,
        std::make_unique<Flow>(FlowPlan{fmt::format("queue: {}, {}", queue.name(), attempt.keys)}));
  }
  for (size_t index = 0; index < attempts.size(); ++index) {
    SCOPED_TRACE(attempts[index].name);
    const auto& [queue, flow] = runs[index];
    if (attempts[index].complaint.empty()) {
      flow->awaitAccepted(1);
      EXPECT_THAT(flow->stop(), Not(HasSubstr("secret")));
      continue;
    }
    const Finished run = flow->process().wait();
    EXPECT_EQ(run.status, 1);
    EXPECT_EQ(linesWith(run.err, attempts[index].complaint), 1) << run.err;
    EXPECT_THAT(run.err, Not(HasSubstr("secret")));
    EXPECT_THAT(queue.takeNames(1), ElementsAre("a"));
  }
}

std::string tlsKeys(Broker broker, std::string_view host, std::string_view ca,
                    const std::string& more = {}) {
  return fmt::format("url: 'amqps://{}:{}', tls: {{ca: '{}'{}}}", host, serverOf(broker).tlsPort(),
                     certificateFile(ca), more);
}

using Connections = OnBroker;

TEST_P(Connections, Passwords) {
  const ScratchFolder folder;
  const std::string app = fmt::format("url: '{}', user: app, ", url());
  const auto file = [&](const char* name, std::string_view content) {
    return app + "passwordFile: " + folder.write(name, content);
  };
  expectOutcomes(
      GetParam(),
      {{"from a variable", app + "password: '${UNSET_IN_THIS_TEST:-secret}'"},
       {"in the URL",
        fmt::format("url: 'amqp://app:s%65cret@127.0.0.1:{}'", serverOf(GetParam()).port())},
       {"from a file", file("unix", "secret\n")},
       {"from a file saved on Windows", file("windows", "\xEF\xBB\xBFsecret\r\n")},
       {"no such file", app + "passwordFile: " + folder.path("none"),
        "can't read the password file"},
       {"wrong", app + "password: not-the-secret", "refused the password of the user \"app\""}});
}

TEST_P(Connections, Tls) {
  const Broker broker = GetParam();
  const std::string distrust = "its certificate has expired, is for another host name";
  expectOutcomes(
      broker,
      {{"trusted", tlsKeys(broker, "localhost", "ca.pem") + ", user: app, password: secret"},
       {"another host name", tlsKeys(broker, "127.0.0.1", "ca.pem"), distrust},
       {"the name given", tlsKeys(broker, "127.0.0.1", "ca.pem", ", serverName: localhost")},
       {"the name unchecked", tlsKeys(broker, "127.0.0.1", "ca.pem", ", verifyHost: false")},
       {"another authority", tlsKeys(broker, "localhost", "stranger.pem", ", verifyHost: false"),
        distrust},
       {"the system's authorities",
        fmt::format("url: 'amqps://localhost:{}'", serverOf(broker).tlsPort()), distrust},
       {"no certificate in the file", tlsKeys(broker, "localhost", "app.key"),
        "can't read PEM certificates"}});
}

TEST_P(Connections, TlsCarriesManyAndLargeMessages) {
  const Queue in = fresh();
  const Queue out = fresh();
  Texts bodies = numbered(2000, " ack " + std::string(1000, 'x'));
  bodies[1000] += std::string(3 << 20, 'x');
  in.send(bodies);
  const std::string keys = tlsKeys(GetParam(), "localhost", "ca.pem") + ", create: true, queue: ";
  Flow flow({keys + in.name(), keys + out.name()});
  flow.awaitAccepted(2000);
  EXPECT_THAT(flow.stop(), Not(HasSubstr("trying again")));
  EXPECT_EQ(out.takeNames(2000), numbered(2000));
}

TEST_P(Connections, MissingQueuesAreNamed) {
  const Queue queue = fresh();
  queue.send({"a"});
  const std::string missing = fmt::format("url: '{}', queue: missing.orders", url());
  for (const FlowPlan& plan : {FlowPlan{missing}, FlowPlan{queue.keys(), missing}}) {
    const Finished run = Flow::runToEnd(plan);
    EXPECT_EQ(run.status, 1);
    EXPECT_EQ(linesWith(run.err, "queue \"missing.orders\" does not exist"), 1) << run.err;
  }
  EXPECT_THAT(queue.takeNames(1), ElementsAre("a"));
  for (const char* verb : {"send", "receive", "dead-letters"}) {
    const Finished call = runMillrace({verb, url(), "--queue", "missing.orders"}, {"{}"});
    EXPECT_EQ(call.status, 1);
    EXPECT_THAT(call.err, HasSubstr("queue \"missing.orders\" does not exist"));
  }
}

TEST_P(Connections, DeadLetterQueueThatCannotBeMadeStopsTheStart) {
  const std::string user = GetParam() == Broker::kArtemis ? "app" : "limited";
  expectOutcomes(
      GetParam(),
      {{"missing",
        fmt::format("url: '{}', user: {}, password: secret, deadLetter: missing.dead", url(), user),
        "the dead-letter queue \"missing.dead\" can't be used"}});
}

INSTANTIATE_TEST_SUITE_P(Each, Connections, bothRealBrokers(), brokerName);

TEST_P(Connections, TheShortestHeartbeatIsTaken) {
  expectOutcomes(GetParam(), {{"1s", fmt::format("url: '{}', heartbeat: 1s", url())}});
}

TEST(RabbitMqConnections, ClientCertificatesAndVirtualHosts) {
  const Broker broker = Broker::kRabbitClassic;
  MILLRACE_NEEDS(broker)
  const auto with = [&](const char* certificate, const char* key) {
    return tlsKeys(broker, "localhost", "ca.pem",
                   fmt::format(", certificate: '{}', key: '{}'", certificateFile(certificate),
                               certificateFile(key)));
  };
  expectOutcomes(
      broker,
      {{"signs in", with("app.pem", "app.key")},
       {"of an unknown user", with("server.pem", "server.key"), "SASL EXTERNAL"},
       {"from another authority", with("stranger.pem", "stranger.key"), "client certificate"},
       {"with another's key", with("app.pem", "server.key"), "can't use the client cert"},
       {"a port without TLS", fmt::format("url: 'amqps://localhost:{}'", serverOf(broker).port()),
        "does not speak TLS"}});
  Flow({fmt::format("url: '{}/nowhere', queue: q", urlOf(broker))})
      .awaitLog("virtual host \"nowhere\"");
}

TEST(Reconnecting, WaitsForABrokerThatIsNotThereYet) {
  const auto broker = makeTrialBroker();
  const Queue queue(broker->url());
  Flow flow({queue.keys() + ", maxReconnectDelay: 50ms"});
  const std::string line =
      fmt::format("in: broker 127.0.0.1:{}: Connection refused", broker->port());
  flow.awaitLog(line);
  broker->start();
  queue.send({"a"});
  flow.awaitAccepted(1);
  EXPECT_EQ(linesWith(flow.stop(), line), 1);
}

TEST(Reconnecting, PausesLongerAfterEachTry) {
  const int port = freePort();
  const ScratchFolder folder;
  const Process hangingUp({"socat", fmt::format("TCP-LISTEN:{},bind=127.0.0.1,fork", port),
                           "SYSTEM:printf x >> " + folder.path("tries")});
  const TimePoint began = Clock::now();
  const Flow flow({Queue(fmt::format("amqp://127.0.0.1:{}", port)).keys()});
  ASSERT_TRUE(eventually([&] { return folder.read("tries").size() >= 6; }));
  // Only a floor, which no load can break: half of 100, 200, 400, 800 and 1,600 ms.
  EXPECT_GE(Clock::now() - began, std::chrono::milliseconds(1550));
}

TEST(Reconnecting, StopsInGoodOrderWithNoBroker) {
  const Queue queue(makeTrialBroker()->url());
  Flow flow({queue.keys(), Queue(queue.url()).keys()});
  flow.awaitLog("Connection refused");
  flow.stop();
}

TEST(Reconnecting, FailsOverWhenABrokerDiesOrFallsSilent) {
  for (const auto& [signal, complaint] :
       {std::pair{SIGKILL, "trying again"}, {SIGSTOP, "silent for longer than the heartbeat"}}) {
    const auto first = makeTrialBroker();
    first->start();
    const Queue in(urlOf(Broker::kTrial));
    const Queue out(in.url());
    const auto keys = [&](const Queue& queue) {
      return fmt::format("url: ['{}', '{}'], queue: {}, heartbeat: 2s", first->url(), queue.url(),
                         queue.name());
    };
    Queue(first->url(), in.name()).send({"before"});
    in.send({"after"});
    Flow flow({keys(in), keys(out)});
    flow.awaitAccepted(1);
    first->process().signal(signal);
    flow.awaitLog(complaint);
    EXPECT_THAT(out.takeNames(1), ElementsAre("after"));
  }
}

}  // namespace
}  // namespace millrace::test
