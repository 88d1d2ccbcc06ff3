#include "topology/amqp/second_look.h"

#include <gtest/gtest.h>

namespace millrace::amqp {
namespace {

using namespace std::chrono_literals;

TEST(SecondLook, IsGivenOnceWhateverTheBrokerDoesToTheHeader) {
  const std::string rest(100, 'x');
  SecondLook look;
  EXPECT_TRUE(look.isDue("first" + rest, TimePoint()));
  EXPECT_TRUE(look.isDue("", TimePoint()));
  EXPECT_FALSE(look.isDue("second" + rest, TimePoint(1s)));
  EXPECT_FALSE(look.isDue("", TimePoint(1s)));
  EXPECT_TRUE(look.isDue("", TimePoint(2min)));
}

}  // namespace
}  // namespace millrace::amqp
