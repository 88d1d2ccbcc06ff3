#pragma once

#include <string>

#include "proto/deployment.pb.h"

namespace millrace {

// What `status --json` prints. With `brief`, only the name, state, size and totals.
std::string statusJson(const proto::Status& status, bool brief = false);

}  // namespace millrace
