#pragma once

#include <string>

#include "proto/deployment.pb.h"

namespace millrace {

// The status in Prometheus's text format. Label values come from the definition and the size alone.
std::string prometheusText(const proto::Status& status);

}  // namespace millrace
