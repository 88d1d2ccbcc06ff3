#pragma once

#include <string>

#include "proto/deployment.pb.h"

namespace millrace {

// The topology's state, and its bottleneck if it has one.
std::string headline(const proto::Status& status);
// What each spout and bolt has done in the last few seconds.
std::string rateTable(const proto::Status& status);

}  // namespace millrace
