#include "topology/flow/pace.h"

#include <gtest/gtest.h>

namespace millrace {
namespace {

using std::chrono::milliseconds;

TimePoint now;
int readings = 0;

Pace pace() {
  Pace made({.coarse = [] {
    ++readings;
    return now;
  }});
  made.startSlice();
  return made;
}

TEST(Pace, SeesASlowStepAtOnce) {
  Pace slow = pace();
  now += milliseconds(1);
  EXPECT_FALSE(slow.sliceIsOver());
  now += milliseconds(1);
  EXPECT_TRUE(slow.sliceIsOver());
  EXPECT_TRUE(slow.sliceIsOver());
}

TEST(Pace, ReadsTheClockSeldomAmongQuickStepsAndStillEndsTheSlice) {
  Pace quick = pace();
  readings = 0;
  for (int step = 0; step < 1000; ++step) ASSERT_FALSE(quick.sliceIsOver());
  EXPECT_LT(readings, 50);
  now += milliseconds(2);
  int late = 0;
  while (!quick.sliceIsOver()) ASSERT_LT(++late, 32);
  EXPECT_TRUE(quick.sliceIsOver());
}

// Or else a run of them could keep the loop from its heartbeats.
TEST(Pace, SeesALargeMessageAtOnceAfterQuickSteps) {
  Pace quick = pace();
  for (int step = 0; step < 1000; ++step) ASSERT_FALSE(quick.sliceIsOver());
  quick.noteMessage(size_t{1} << 20);
  now += milliseconds(2);
  EXPECT_TRUE(quick.sliceIsOver());
}

}  // namespace
}  // namespace millrace
