#include <fmt/core.h>

#include "tests/brokers/support/servers.h"

namespace millrace::test {
namespace {

// Queues made in the virtual host `quorum` are quorum queues. The user `limited` can make none.
constexpr std::string_view kDefinitions = R"({
  "vhosts": [{"name": "/"}, {"name": "quorum", "metadata": {"default_queue_type": "quorum"}}],
  "users": [{"name": "guest", "password": "guest", "tags": []},
            {"name": "app", "password": "secret", "tags": []},
            {"name": "limited", "password": "secret", "tags": []}],
  "permissions": [
    {"user": "guest", "vhost": "/", "configure": ".*", "write": ".*", "read": ".*"},
    {"user": "guest", "vhost": "quorum", "configure": ".*", "write": ".*", "read": ".*"},
    {"user": "app", "vhost": "/", "configure": ".*", "write": ".*", "read": ".*"},
    {"user": "app", "vhost": "quorum", "configure": ".*", "write": ".*", "read": ".*"},
    {"user": "limited", "vhost": "/", "configure": "", "write": ".*", "read": ".*"}],
  "policies": [{"vhost": "/", "name": "small", "pattern": "^small\\.|^narrow\\.out$",
                "apply-to": "queues",
                "definition": {"max-length-bytes": 5000, "overflow": "reject-publish"}}],
  "queues": [{"vhost": "/", "name": "small.dead", "durable": true, "auto_delete": false,
              "arguments": {}}]
})";

constexpr std::string_view kConfig = R"(
listeners.tcp.1 = 127.0.0.1:{}
listeners.ssl.1 = 127.0.0.1:{}
ssl_options.cacertfile = {}
ssl_options.certfile = {}
ssl_options.keyfile = {}
ssl_options.verify = verify_peer
ssl_options.fail_if_no_peer_cert = false
ssl_cert_login_from = common_name
auth_mechanisms.1 = PLAIN
auth_mechanisms.2 = ANONYMOUS
auth_mechanisms.3 = EXTERNAL
definitions.import_backend = local_filesystem
definitions.local.path = {}
)";

class RabbitMqServer final : public Server {
 public:
  explicit RabbitMqServer(std::string otherAddress) : otherAddress_(std::move(otherAddress)) {}

  void administer(const std::vector<std::string>& arguments) override {
    std::vector command{program("rabbitmqctl")};
    command.insert(command.end(), arguments.begin(), arguments.end());
    const Finished run = Process(command, options()).wait();
    if (run.status != 0) throw std::runtime_error(run.out + run.err);
  }

 private:
  static std::string program(std::string_view name) {
    return fmt::format("{}/bin/{}", std::getenv("MILLRACE_RABBITMQ"), name);
  }

  Process::Options options() const {
    return {.environment = {
                fmt::format("PATH={}:{}", program(""), std::getenv("PATH")),
                "HOME=" + folder().path(), "RABBITMQ_CONFIG_FILE=" + folder().path("rabbitmq.conf"),
                "RABBITMQ_ENABLED_PLUGINS_FILE=" +
                    folder().write("plugins", "[rabbitmq_auth_mechanism_ssl]."),
                "RABBITMQ_MNESIA_BASE=" + folder().path("data"),
                "RABBITMQ_LOG_BASE=" + folder().path("log"), "RABBITMQ_NODENAME=millrace@localhost",
                fmt::format("RABBITMQ_DIST_PORT={}", freePort()),
                fmt::format("ERL_EPMD_PORT={}", portMapperPort_), "ERL_EPMD_ADDRESS=127.0.0.1",
                "ERL_FLAGS=-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}"}};
  }

  std::unique_ptr<Process> launch() override {
    std::string config = fmt::format(kConfig, port(), tlsPort(), certificateFile("ca.pem"),
                                     certificateFile("server.pem"), certificateFile("server.key"),
                                     folder().write("definitions.json", kDefinitions));
    if (!otherAddress_.empty()) {
      config += fmt::format("listeners.tcp.2 = {}:{}\n", otherAddress_, port());
    }
    folder().write("rabbitmq.conf", config);
    if (!portMapper_) {
      portMapper_ = std::make_unique<Process>(std::vector{program("epmd")}, options());
      eventually([this] { return acceptsConnections(portMapperPort_); });
    }
    return std::make_unique<Process>(std::vector{program("rabbitmq-server")}, options());
  }
  bool isReady() override { return acceptsConnections(tlsPort()); }

  std::string otherAddress_;
  int portMapperPort_ = freePort();
  std::unique_ptr<Process> portMapper_;
};

}  // namespace

std::unique_ptr<Server> makeRabbitMq(std::string otherAddress) {
  return std::make_unique<RabbitMqServer>(std::move(otherAddress));
}

}  // namespace millrace::test
