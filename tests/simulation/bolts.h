#pragma once

#include <memory>

#include "tests/simulation/world.h"
#include "topology/api/bolt.h"

namespace millrace::test {

enum class Kind { kPass, kSplit, kDelay, kSubTree, kJoin, kSink };

// Each kind uses another part of the bolt API. All add their number to the path of what they emit.
struct Step {
  uint32_t number = 0;
  Kind kind = Kind::kPass;
  // How many items a split or a sub-tree makes of each line.
  uint32_t items = 1;
  uint32_t capacity = 0;

  size_t outputsEach() const {
    return kind == Kind::kSubTree ? items + 1 : kind == Kind::kSplit ? items : 1;
  }
};

std::unique_ptr<Bolt> makeBolt(World& world, const Step& step);

}  // namespace millrace::test
