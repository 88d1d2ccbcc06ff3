#pragma once

#include <gmock/gmock.h>

#include "deploy/scheduler.h"
#include "tests/brokers/support/servers.h"
#include "tests/cluster_rig/load.h"
#include "tests/cluster_rig/target.h"

namespace millrace::test {

// A test in the private network. Where that can't be made, it fails in CI and is left out
// elsewhere.
class OnCluster : public testing::Test {
 protected:
  void SetUp() override {
    if (const std::string why = whyNoCluster(); !why.empty()) {
      if (isCi()) FAIL() << why;
      GTEST_SKIP() << why;
    }
    // With its usual 60 s, RabbitMQ would wait up to three minutes for a host that has vanished.
    ::setenv("RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", "-rabbit heartbeat 5", 1);
  }

  ScratchFolder folder_;
};

void expectFailure(const Finished& finished, int status, const std::string& words);

// Nothing was lost or doubled, and `status` has counted each message once.
void expectExactlyOnce(Load& load, const Target& target, const std::string& name);

// Two writers start from the same version, both to make a record and to change it.
void expectOnlyTheFirstWriterWins(const Target& target, const std::string& file,
                                  const std::function<std::unique_ptr<Scheduler>()>& connect);

JsonView componentOf(const JsonView& status, std::string_view id);

}  // namespace millrace::test
