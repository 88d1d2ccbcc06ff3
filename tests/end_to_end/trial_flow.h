#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>

#include "tests/support/process.h"

namespace millrace::test {

// A trial broker, and a topology that copies its queue `in` to a file through a keyed bolt.
class TrialFlow : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(eventually([&] { return acceptsConnections(port); }));
  }

  std::string definition(std::string_view prefix = "", int tasks = 2) const {
    return folder.write("copy.yaml", fmt::format(R"(
spouts: [{{id: in, type: jms, url: "${{BROKER}}", queue: in}}]
bolts:
  - id: mark
    type: action
    parallelism: {}
    Ruleset:
      - {{Name: all, JMSPropertyGroup: [{{JMSPriority: .}}],
         FormatterArgument: [{{FieldName: body, Template: ["{}##body##"]}}]}}
  - {{id: out, type: file, path: out.txt, format: lines}}
streams:
  - {{from: in, to: mark, grouping: {{type: FIELDS, args: [body]}}}}
  - {{from: mark, to: out}}
)",
                                                 tasks, prefix));
  }

  static std::string numbered(int from, int until) {
    std::string lines;
    for (int number = from; number < until; ++number)
      lines += fmt::format("{{\"body\": \"{}\"}}\n", number);
    return lines;
  }
  void send(int from, int until) const {
    ASSERT_EQ(runMillrace({"send", url, "--queue", "in"}, {numbered(from, until)}).status, 0);
  }

  // How many times each line has arrived.
  std::map<std::string, int> arrivals() const {
    std::map<std::string, int> counts;
    std::istringstream lines(folder.read("out.txt"));
    for (std::string line; std::getline(lines, line);) ++counts[line];
    return counts;
  }
  bool arrive(size_t count) const {
    return eventually([&] { return arrivals().size() >= count; });
  }
  void expectEachOnce(size_t count) const {
    EXPECT_EQ(arrivals().size(), count);
    EXPECT_EQ(std::ranges::count(folder.read("out.txt"), '\n'), count);
  }

  // The latest process that the log names for that worker.
  static pid_t pidOf(int worker, const std::string& log) {
    const std::string mark = fmt::format("worker {} started, pid ", worker);
    return std::stoi(log.substr(log.rfind(mark) + mark.size()));
  }

  ScratchFolder folder;
  int port = freePort();
  std::string url = fmt::format("amqp://127.0.0.1:{}", port);
  Process broker{millraceCommand({"broker", "--listen", fmt::format("127.0.0.1:{}", port)})};
  Process::Options options{
      .environment = {"BROKER=" + url, "MILLRACE_HOME=" + folder.path("home")}};
};

}  // namespace millrace::test
