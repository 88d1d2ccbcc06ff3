#pragma once

#include "deploy/node/node.h"
#include "deploy/scheduler.h"

namespace millrace {

// Where this user's topologies keep their state.
std::string homeFolder();

// Background processes on this machine. Each topology has a folder, for this user alone, beneath
// $MILLRACE_HOME, or else $XDG_STATE_HOME/millrace or ~/.local/state/millrace. `program` is what
// runs them, with the verb `worker`.
std::unique_ptr<Scheduler> makeLocalScheduler(std::string program);

// What the process that it starts does: a node that holds the folder's lock, notes its address
// there, keeps its log short, and stops if the folder is removed.
Result<NodeEnd> runLocalNode(const NodeFolder& folder, NodeOptions options);

}  // namespace millrace
