#include "tests/brokers/support/servers.h"

#include <fmt/core.h>

#include <csignal>
#include <map>

namespace millrace::test {
namespace {

using namespace std::chrono_literals;

void mustRun(const std::vector<std::string>& command) {
  const Finished finished = Process(command).wait();
  if (finished.status != 0) throw std::runtime_error(command.front() + ": " + finished.err);
}

class TrialServer final : public Server {
 public:
  explicit TrialServer(std::vector<std::string> options) : options_(std::move(options)) {}

 private:
  std::unique_ptr<Process> launch() override {
    std::vector<std::string> arguments{"broker", "--listen", fmt::format("127.0.0.1:{}", port())};
    arguments.insert(arguments.end(), options_.begin(), options_.end());
    return std::make_unique<Process>(millraceCommand(arguments));
  }

  std::vector<std::string> options_;
};

class ArtemisServer final : public Server {
 public:
  explicit ArtemisServer(std::string otherAddress) : otherAddress_(std::move(otherAddress)) {}

 private:
  std::unique_ptr<Process> launch() override {
    return std::make_unique<Process>(
        javaCommand({"ArtemisServer", folder().path(), std::to_string(port()),
                     std::to_string(tlsPort()), certificateFile("server.p12"), otherAddress_}));
  }
  bool isReady() override { return process().out().find("ready") != std::string::npos; }

  std::string otherAddress_;
};

}  // namespace

std::string nameOf(Broker broker) {
  return std::array{"Trial", "RabbitClassic", "RabbitQuorum", "Artemis"}.at(
      static_cast<size_t>(broker));
}

std::string whyMissing(Broker broker) {
  const char* variable = broker == Broker::kArtemis ? "MILLRACE_ARTEMIS" : "MILLRACE_RABBITMQ";
  if (broker == Broker::kTrial || std::getenv(variable)) return {};
  return fmt::format("{} is not set; run: eval \"$(tools/scripts/install-brokers.sh)\"", variable);
}

bool isCi() {
  const char* value = std::getenv("CI");
  return value && std::string_view(value) == "true";
}

void Server::start() {
  process_ = launch();
  const auto isUp = [this] { return acceptsConnections(port_) && isReady(); };
  eventually([&] { return !process_->running() || isUp(); }, 240s);
  if (!isUp()) throw std::runtime_error("no broker started:\n" + process_->out() + process_->err());
}

void Server::stop() {
  process_->signal(SIGTERM);
  process_->wait();
}

void Server::crash() {
  process_->signalGroup(SIGKILL);
  process_->wait();
  eventually([this] { return !acceptsConnections(port_); });
}

std::unique_ptr<Server> makeTrialBroker(std::vector<std::string> options) {
  return std::make_unique<TrialServer>(std::move(options));
}

std::unique_ptr<Server> makeArtemis(std::string otherAddress) {
  return std::make_unique<ArtemisServer>(std::move(otherAddress));
}

Server& serverOf(Broker broker) {
  static std::map<Broker, std::unique_ptr<Server>> servers;
  auto& server = servers[broker == Broker::kRabbitQuorum ? Broker::kRabbitClassic : broker];
  if (!server) {
    server = broker == Broker::kTrial     ? makeTrialBroker()
             : broker == Broker::kArtemis ? makeArtemis()
                                          : makeRabbitMq();
    server->start();
  }
  return *server;
}

std::string urlOf(Broker broker) {
  return serverOf(broker).url() + (broker == Broker::kRabbitQuorum ? "/quorum" : "");
}

std::string certificateFile(std::string_view name) {
  static const ScratchFolder folder;
  if (folder.read("server.p12").empty()) {
    const auto make = [](const std::string& file, const std::string& subject, bool signedByCa) {
      std::vector<std::string> command{"openssl",  "req",
                                       "-x509",    "-nodes",
                                       "-days",    "2",
                                       "-newkey",  "ec",
                                       "-pkeyopt", "ec_paramgen_curve:prime256v1",
                                       "-subj",    "/CN=" + subject,
                                       "-keyout",  folder.path(file + ".key"),
                                       "-out",     folder.path(file + ".pem")};
      if (signedByCa) {
        command.insert(command.end(),
                       {"-CA", folder.path("ca.pem"), "-CAkey", folder.path("ca.key"), "-addext",
                        "subjectAltName=DNS:" + subject, "-addext", "basicConstraints=CA:FALSE"});
      }
      mustRun(command);
    };
    make("ca", "test authority", false);
    make("stranger", "app", false);
    make("server", "localhost", true);
    make("app", "app", true);
    mustRun({"openssl", "pkcs12", "-export", "-passout", "pass:secret", "-in",
             folder.path("server.pem"), "-inkey", folder.path("server.key"), "-out",
             folder.path("server.p12")});
  }
  return folder.path(name);
}

std::vector<std::string> javaCommand(std::vector<std::string> classAndArguments) {
  static const ScratchFolder classes;
  const std::string path = fmt::format("{}:{}/*", classes.path(), std::getenv("MILLRACE_ARTEMIS"));
  if (classes.read("RoundTrip.class").empty()) {
    mustRun({"javac", "-Xlint:all", "-Werror", "-proc:none", "-encoding", "UTF-8", "-cp", path,
             "-d", classes.path(), projectFile("tests/brokers/java/ArtemisServer.java"),
             projectFile("tests/brokers/java/RoundTrip.java")});
  }
  classAndArguments.insert(classAndArguments.begin(), {"java", "-Xmx512m", "-XX:+UseSerialGC",
                                                       "-XX:TieredStopAtLevel=1", "-cp", path});
  return classAndArguments;
}

}  // namespace millrace::test
