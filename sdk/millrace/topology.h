#pragma once

// A topology in code: TopologyBuilder, with runProgram or, in a plug-in, TopologySource.
#include "millrace/version.h"
#include "tools/cli/program.h"
#include "topology/api/topology_source.h"
