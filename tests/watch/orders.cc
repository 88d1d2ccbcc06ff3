#include "tests/watch/orders.h"

#include <algorithm>
#include <filesystem>

#include "topology/base/json_object.h"
#include "topology/base/text.h"

namespace millrace::test {

void Orders::SetUp() {
  ASSERT_TRUE(eventually([&] { return acceptsConnections(brokerPort); }));
}

void Orders::TearDown() {
  if (name == "orders") call({"kill", name, "--wait", "0"});
}

std::vector<std::string> Orders::command(std::vector<std::string> arguments) {
  std::vector<std::string> words = millraceCommand(std::move(arguments));
  words[0] = std::filesystem::path(words[0]).replace_filename("scripted_millrace");
  return words;
}

Finished Orders::call(std::vector<std::string> arguments) const {
  return Process(command(std::move(arguments)), options).wait();
}

std::string Orders::succeed(std::vector<std::string> arguments) const {
  const Finished finished = call(std::move(arguments));
  EXPECT_EQ(finished.status, 0) << finished.err;
  return finished.out;
}

void Orders::submit() {
  name = "orders";
  succeed({"submit", projectFile("tests/watch/orders.yaml")});
}

void Orders::startUi() {
  server.emplace(command({"ui"}), options);
  ASSERT_TRUE(eventually([&] { return server->out().ends_with('\n'); })) << server->err();
  link = trim(server->out());
}

void Orders::startRun(std::vector<std::string> more) {
  more.insert(more.begin(), {"run", projectFile("tests/watch/orders.yaml")});
  server.emplace(command(std::move(more)), options);
  ASSERT_TRUE(eventually([&] { return server->err().find("adds its token") != std::string::npos; }))
      << server->err();
  name = server->err().substr(server->err().find("http://"));
  name.erase(name.find(' '));
  link = trim(succeed({"ui", name}));
  ASSERT_TRUE(eventually([&] { return request("/readyz").status == 200; }));
}

http::Answer Orders::request(const std::string& path, std::vector<std::string> headers,
                             const std::string& method) const {
  const Result<http::Answer> answer =
      http::send({address() + path, std::move(headers), method, {}, std::chrono::seconds(60)});
  return answer ? *answer : http::Answer{0, answer.error().message};
}

std::string Orders::message(const std::string& id, const std::string& body) {
  const std::string headers = JsonObject().text("JMSMessageID", id).text("JMSType", "order").json();
  return JsonObject().raw("headers", headers).text("body", body).json() + "\n";
}

std::string Orders::orders(const std::string& prefix, int count, const std::string& steps) {
  std::string lines;
  for (int number = 0; number < count; ++number) {
    // The step after these is the closing tag, which acks.
    const std::string id = prefix + std::to_string(number);
    lines += message(id, fmt::format("<order><item>{} {} </item></order>", id, steps));
  }
  return lines;
}

void Orders::send(const std::string& lines) const {
  ASSERT_EQ(Process(command({"send", brokerUrl, "--queue", "in"}), {lines}).wait().status, 0);
}

int64_t Orders::depthOf(const std::string& queue) const {
  return std::ranges::count(call({"receive", brokerUrl, "--queue", queue, "--timeout", "1"}).out,
                            '\n');
}

YAML::Node Orders::status(const std::vector<std::string>& more) const {
  std::vector<std::string> words{"status", name, "--json"};
  words.insert(words.end(), more.begin(), more.end());
  return YAML::Load(succeed(words));
}

void Orders::awaitTotal(const std::string& total, int count) const {
  ASSERT_TRUE(eventually([&] { return status()["totals"][total].as<int>() == count; }))
      << total << " is not " << count << ":\n"
      << succeed({"status", name});
}

}  // namespace millrace::test
