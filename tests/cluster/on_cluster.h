#pragma once

#include <gmock/gmock.h>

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
  }

  ScratchFolder folder_;
};

inline void expectFailure(const Finished& finished, int status, const std::string& words) {
  EXPECT_EQ(finished.status, status) << finished.out << finished.err;
  EXPECT_THAT(finished.err, testing::HasSubstr(words));
}

// Nothing was lost or doubled, and `status` has counted each message once.
inline void expectExactlyOnce(Load& load, const Target& target, const std::string& name) {
  const auto messages = static_cast<int64_t>(load.finish().messages);
  JsonView totals;
  eventually(
      [&] { return (totals = target.status(name)["totals"])["accepted"].number() >= messages; },
      std::chrono::seconds(20));
  EXPECT_EQ(totals["accepted"].number(), messages);
  EXPECT_EQ(totals["received"].number(), messages);
  const Load::Outcome outcome = load.finish();
  EXPECT_EQ(outcome.lostLines, 0);
  EXPECT_EQ(outcome.duplicates, 0);
}

inline JsonView componentOf(const JsonView& status, std::string_view id) {
  for (const JsonView& component : status["components"].items()) {
    if (component["id"].text() == id) return component;
  }
  return {};
}

}  // namespace millrace::test
