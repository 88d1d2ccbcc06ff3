#pragma once

#include <gmock/gmock.h>
#include <yaml-cpp/yaml.h>

#include <optional>

#include "deploy/http/client.h"
#include "tests/support/process.h"

namespace millrace::test {

// A trial broker, and a two-worker topology `orders`: in -> split -> act -> out. `act` is the
// scripted bolt, so each order's item says what is to happen to it.
class Orders : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  static std::vector<std::string> command(std::vector<std::string> arguments);
  Finished call(std::vector<std::string> arguments) const;
  std::string succeed(std::vector<std::string> arguments) const;

  // Each of these three sets `link`, the dashboard's, or `name`, which the verbs take, or both.
  void submit();
  void startUi();
  void startRun(std::vector<std::string> more = {});
  std::string address() const { return link.substr(0, link.find("/#")); }
  std::string bearer() const { return "Authorization: Bearer " + link.substr(link.find('=') + 1); }
  http::Answer request(const std::string& path, std::vector<std::string> headers = {},
                       const std::string& method = "GET") const;

  static std::string message(const std::string& id, const std::string& body);
  // Their ids are PREFIX0, PREFIX1 and so on.
  static std::string orders(const std::string& prefix, int count, const std::string& steps = "ack");
  void send(const std::string& lines) const;
  // Empties the queue.
  int64_t depthOf(const std::string& queue) const;

  YAML::Node status(const std::vector<std::string>& more = {}) const;
  void awaitTotal(const std::string& total, int count) const;

  ScratchFolder folder;
  int brokerPort = freePort();
  std::string brokerUrl = "amqp://127.0.0.1:" + std::to_string(brokerPort);
  Process broker{command({"broker", "--listen", "127.0.0.1:" + std::to_string(brokerPort)})};
  Process::Options options{
      .environment = {"BROKER=" + brokerUrl, "MILLRACE_HOME=" + folder.path("home")}};
  // `ui` or `run`.
  std::optional<Process> server;
  std::string link;
  std::string name;
};

}  // namespace millrace::test
