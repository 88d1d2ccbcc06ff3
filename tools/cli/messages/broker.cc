#include <fmt/core.h>

#include "deploy/supervisor/stop_signals.h"
#include "tools/broker/trial_broker.h"
#include "tools/cli/verb.h"
#include "topology/base/log.h"

namespace millrace {
namespace {

class Broker final : public Verb {
 public:
  void describe(Arguments& arguments) override {
    arguments.optional("--listen", &listen_,
                       "HOST:PORT; 127.0.0.1:5672 by default. Port 0 picks one.");
    arguments.optional("--max-megabytes", &megabytes_,
                       "Makes producers wait while it holds this much; 2048 by default.");
  }

  ExitStatus run() override {
    Result<amqp::BrokerUrl> url = amqp::BrokerUrl::parse(listen_);
    if (!url || url->secure) {
      return complain(ExitStatus::kWrongCall, "--listen: expected HOST:PORT, got " + listen_);
    }
    const auto loop = makeEventLoop();
    bool stopping = false;
    const StopSignals signals(*loop, [&] { stopping = true; });
    TrialBroker broker(*loop, std::min(megabytes_.value_or(2048), uint64_t{1} << 30) << 20);
    const Result<uint16_t> port = broker.listen(*url);
    if (!port) {
      return complain(ExitStatus::kRunTimeFailure,
                      fmt::format("can't listen on {}: {}", url->address(), port.error().message));
    }
    url->port = *port;
    log::info("this broker is for trials: it keeps nothing on disk, and loses all when it stops");
    if (!url->isLoopback()) log::warn("it checks no password, and other hosts can reach it");
    fmt::print("listening on amqp://{}\n", url->address());
    std::fflush(stdout);

    while (!stopping) {
      loop->turn(true);
      broker.endTurn();
    }
    return ExitStatus::kSuccess;
  }

 private:
  std::string listen_ = "127.0.0.1:5672";
  std::optional<uint64_t> megabytes_;
};

const VerbRegistration<Broker> kBroker("broker", "Runs an in-memory AMQP 1.0 broker, for trials.");

}  // namespace
}  // namespace millrace
