#pragma once

#include "topology/base/clock.h"

// The rig's servers have process groups of their own, so Ctrl-C must unwind the stack to end them.
namespace millrace::test {

void catchInterrupts();
// Throws once SIGINT or SIGTERM has come.
void pauseUnlessInterrupted(Duration pause);

}  // namespace millrace::test
