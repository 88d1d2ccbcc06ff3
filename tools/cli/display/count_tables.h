#pragma once

#include <string>

#include "proto/deployment.pb.h"

namespace millrace {

// What each spout, bolt, stream and rule has done, and why messages failed.
std::string countTables(const proto::Status& status);

std::string workerTable(const proto::Status& status);
std::string taskTable(const proto::Status& status);
// One row for each cause, with its latest case.
std::string causeTable(const proto::Status& status);
// One row for each case that is kept, with its body if the status has it.
std::string caseTable(const proto::Status& status);

}  // namespace millrace
