#pragma once

#include "topology/config/problems.h"

// Storm's Flux files, which name Java classes where a topology file names types.
namespace millrace::flux {

bool isFlux(const Setting& root);

// Rewrites it in Millrace's own keys, and reports each class that Millrace lacks.
void translate(Setting& root, Problems& problems);

}  // namespace millrace::flux
