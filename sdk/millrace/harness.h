#pragma once

// To test a bolt or a topology on a manual clock: Harness.
#include "millrace/version.h"
#include "topology/api/harness.h"
