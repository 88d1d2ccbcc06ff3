#include "topology/api/retries.h"

#include <gtest/gtest.h>

namespace millrace {
namespace {

using std::chrono::milliseconds;
using enum Outcome;

constexpr TimePoint kStart{std::chrono::hours(1)};

// How many failures of these kinds, in turn, it takes until the message is dead-lettered; 0 if
// never.
int failuresUntilDead(const std::vector<Outcome>& outcomes) {
  Retries retries({.attempts = 3});
  TimePoint now = kStart;
  for (int count = 1; count < 50; ++count) {
    if (retries.onFail(7, outcomes[(count - 1) % outcomes.size()], now) ==
        Retries::Step::kDeadLetter)
      return count;
    now += std::chrono::minutes(1);
    EXPECT_EQ(retries.nextReplay(now, 0), 7);
  }
  return 0;
}

TEST(Retries, OnlyAMessagesOwnFailureUsesUpAnAttempt) {
  EXPECT_EQ(failuresUntilDead({kRejected}), 1);
  EXPECT_EQ(failuresUntilDead({kFailed}), 3);
  EXPECT_EQ(failuresUntilDead({kReplay}), 0);
  EXPECT_EQ(failuresUntilDead({kReplay, kFailed}), 6);
  // These count only once the message runs alone: after one shared failure, or two deaths.
  EXPECT_EQ(failuresUntilDead({kSuspect}), 4);
  EXPECT_EQ(failuresUntilDead({kLost}), 5);
}

TEST(Retries, ThePauseDoublesUpToItsLimit) {
  Retries retries({.attempts = 9, .backoff = milliseconds(100), .maxBackoff = milliseconds(300)});
  for (const int pause : {100, 200, 300, 300}) {
    retries.onFail(1, kFailed, kStart);
    EXPECT_FALSE(retries.nextReplay(kStart + milliseconds(pause - 1), 0));
    EXPECT_EQ(retries.nextReplay(kStart + milliseconds(pause), 0), 1);
  }
}

TEST(Retries, SuspectsRunOneAtATimeWithNothingElseInFlight) {
  Retries retries;
  retries.onFail(1, kSuspect, kStart);
  retries.onFail(2, kSuspect, kStart);
  EXPECT_FALSE(retries.nextReplay(kStart, 1));
  EXPECT_FALSE(retries.admitsNew());
  EXPECT_EQ(retries.nextReplay(kStart, 0), 1);
  EXPECT_FALSE(retries.nextReplay(kStart, 0));
  retries.forget(1);
  EXPECT_EQ(retries.nextReplay(kStart, 0), 2);
  retries.forget(2);
  EXPECT_TRUE(retries.admitsNew());
}

}  // namespace
}  // namespace millrace
