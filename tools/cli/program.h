#pragma once

#include "topology/api/topology_builder.h"

namespace millrace {

// Makes the caller's program a `millrace` with this topology built in, so that its verbs take no
// FILE: `words run --workers 2`, `words submit`, `words try`. Return the result from `main`, which
// must have started no thread. A scheduler starts the program again with the verb `worker`, so
// `main` must build the same topology whatever its arguments are.
int runProgram(const TopologyBuilder& builder, int count, char** words);

}  // namespace millrace
