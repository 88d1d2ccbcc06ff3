#pragma once

#include <string>

#include "proto/deployment.pb.h"

namespace millrace {

// What each spout, bolt, stream and rule has done, and why messages failed.
std::string countTables(const proto::Status& status);

}  // namespace millrace
