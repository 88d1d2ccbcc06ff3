#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "tests/support/process.h"

namespace millrace::test {

enum class Broker { kTrial, kRabbitClassic, kRabbitQuorum, kArtemis };

std::string nameOf(Broker broker);

// Why the broker's tests can't run on this machine; empty if they can.
std::string whyMissing(Broker broker);

// Leaves the test if the broker is not installed: with a failure in CI, else with a loud skip.
#define MILLRACE_NEEDS(broker)                                    \
  if (const std::string why = whyMissing(broker); !why.empty()) { \
    if (isCi()) FAIL() << why;                                    \
    GTEST_SKIP() << why;                                          \
  }
bool isCi();

// A broker on loopback. The real ones take anyone with no password, and the user `app` with the
// password `secret`.
class Server {
 public:
  virtual ~Server() = default;

  void start();
  void stop();
  // Sends SIGKILL to all its processes.
  void crash();
  Process& process() { return *process_; }
  // Runs the broker's tool for administrators. Throws if that fails, or it has none.
  virtual void administer(const std::vector<std::string>& /*arguments*/) {
    throw std::logic_error("this broker has no such tool");
  }

  int port() const { return port_; }
  int tlsPort() const { return tlsPort_; }
  std::string url() const { return "amqp://127.0.0.1:" + std::to_string(port_); }

 protected:
  virtual std::unique_ptr<Process> launch() = 0;
  // Whether it has started all the way, given that its port is open.
  virtual bool isReady() { return true; }
  const ScratchFolder& folder() const { return folder_; }

 private:
  ScratchFolder folder_;
  int port_ = freePort();
  int tlsPort_ = freePort();
  std::unique_ptr<Process> process_;
};

// None has been started.
std::unique_ptr<Server> makeTrialBroker(std::vector<std::string> options = {});
// These listen on `otherAddress` too.
std::unique_ptr<Server> makeRabbitMq(std::string otherAddress = {});
std::unique_ptr<Server> makeArtemis(std::string otherAddress = {});

// The one that all tests share, started on first use.
Server& serverOf(Broker broker);
std::string urlOf(Broker broker);

// The path of ca.pem, server.pem, server.key, server.p12, app.pem, app.key, or stranger.pem and
// stranger.key, which that authority did not sign. The server's name is `localhost`.
std::string certificateFile(std::string_view name);

// The command that runs a class of tests/brokers/java.
std::vector<std::string> javaCommand(std::vector<std::string> classAndArguments);

}  // namespace millrace::test
