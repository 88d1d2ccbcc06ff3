#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "tests/support/process.h"

namespace millrace::test {

inline std::filesystem::path buildFolder() {
  return std::filesystem::path(millraceCommand({}).front()).parent_path();
}

inline std::string testPlugin(std::string_view name) {
  return buildFolder() / fmt::format("tests/sdk_plugins/lib{}.so", name);
}

// Runs commands as a user would, in a scratch folder and with a trial broker at $BROKER_URL.
class SdkTest : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(eventually([&] { return acceptsConnections(port); }));
  }

  Finished attempt(const std::string& script) const {
    const Process::Options options{
        .environment = {"BROKER_URL=" + url, "MILLRACE_HOME=" + folder.path("home"),
                        "SOURCE=" + projectFile(""), "BUILD=" + buildFolder().string(),
                        "PLUGIN=" + testPlugin("every_kind"), "SCRATCH=" + folder.path()}};
    const std::string prelude = fmt::format("cd \"$SCRATCH\"; PATH={}:$PATH\n", programs);
    return Process({"bash", "-e", "-o", "pipefail", "-c", prelude + script}, options)
        .wait(std::chrono::minutes(18));
  }
  // Gives its standard output.
  std::string shell(const std::string& script) const {
    const Finished finished = attempt(script);
    EXPECT_EQ(finished.status, 0) << script << "\n" << finished.out << finished.err;
    return finished.out;
  }
  void expectRefusal(const std::string& script, const std::string& cause) const {
    const Finished finished = attempt(script);
    EXPECT_EQ(finished.status, 2) << cause;
    EXPECT_THAT(finished.err, testing::ContainsRegex(cause));
  }

  ScratchFolder folder;
  std::string programs = "\"$BUILD\"";
  int port = freePort();
  std::string url = fmt::format("amqp://127.0.0.1:{}", port);
  Process broker{millraceCommand({"broker", "--listen", fmt::format("127.0.0.1:{}", port)})};
};

}  // namespace millrace::test
