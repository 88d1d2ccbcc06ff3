#include "topology/base/byte_block.h"

#include <gtest/gtest.h>

#include <string>

#include "topology/base/same_name.h"

namespace millrace {
namespace {

TEST(ByteBlock, SeesADifferenceAtEveryPlace) {
  for (size_t size = 0; size <= 2 * sizeof(ByteBlock); ++size) {
    const std::string name(size, 'a');
    EXPECT_TRUE(sameName(name, std::string(size, 'a')));
    EXPECT_FALSE(sameName(name, name + "a"));
    for (size_t at = 0; at < size; ++at) {
      std::string other = name;
      other[at] = 'b';
      EXPECT_FALSE(sameName(name, other)) << other;
    }
  }
}

TEST(ByteBlock, GivesEveryMaskOnAnyProcessor) {
  for (uint32_t mask = 0; mask <= UINT16_MAX; ++mask) {
    char bytes[sizeof(ByteBlock)];
    for (size_t at = 0; at < sizeof bytes; ++at) bytes[at] = (mask >> at & 1) != 0 ? 'y' : 'n';
    ASSERT_EQ(maskOf(blockAt(bytes) == 'y'), mask);
    ASSERT_EQ(computedMaskOf(blockAt(bytes) == 'y'), mask);
  }
}

}  // namespace
}  // namespace millrace
