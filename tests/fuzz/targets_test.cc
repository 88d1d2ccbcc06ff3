#include "tests/fuzz/targets.h"

#include <gtest/gtest.h>

#include <random>

namespace millrace::fuzz {
namespace {

// A small stand-in for the fuzzer, which also keeps its targets working.
TEST(Parsers, KeepTheirPromisesOnEachSeedAndOnDamagedCopies) {
  for (const auto& [name, target] : targets()) {
    for (const std::string& seed : target.seeds) {
      std::mt19937_64 random(seed.size());
      for (int round = 0; round < 300; ++round) {
        std::string input = seed;
        if (round > 0) input[random() % input.size()] = static_cast<char>(random());
        if (round % 3 == 1) input.erase(random() % input.size(), random() % 8);
        ASSERT_NO_THROW(target.run(input)) << name << ": " << testing::PrintToString(input);
      }
    }
  }
}

}  // namespace
}  // namespace millrace::fuzz
