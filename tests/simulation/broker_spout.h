#pragma once

#include <memory>

#include "tests/simulation/world.h"
#include "topology/api/spout.h"

namespace millrace::test {

// The JMS spout's own ledger of acknowledge modes, on the world's broker.
std::unique_ptr<Spout> makeBrokerSpout(World& world);

}  // namespace millrace::test
