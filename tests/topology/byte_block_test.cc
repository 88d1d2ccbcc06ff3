#include "topology/base/byte_block.h"

#include <gtest/gtest.h>

#include <string>

namespace millrace {
namespace {

TEST(ByteBlock, SeesADifferenceAtEveryPlace) {
  for (size_t size = 0; size <= sizeof(ByteBlock); ++size) {
    const std::string name(size, 'a');
    EXPECT_TRUE(sameName(name, std::string(size, 'a')));
    EXPECT_FALSE(sameName(name, name + "a"));
    for (size_t at = 0; at < size; ++at) {
      std::string other = name;
      other[at] = 'b';
      EXPECT_FALSE(sameName(name, other)) << other;
      other.resize(sizeof(ByteBlock), 'b');
      EXPECT_EQ(firstOf(blockAt(other.data()) == 'b'), at) << other;
    }
  }
}

}  // namespace
}  // namespace millrace
