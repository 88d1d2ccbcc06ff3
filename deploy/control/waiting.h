#pragma once

#include <functional>

#include "proto/deployment.pb.h"
#include "topology/base/clock.h"
#include "topology/base/result.h"

namespace millrace {

using WorkerCondition = std::function<bool(const proto::WorkerStatus&)>;

struct Wait {
  std::string_view topology;
  // Such as "drain".
  std::string_view goal;
  Duration patience;
  std::function<void(const std::string&)> progress;
};

struct Sighting {
  Result<proto::Status> status;
  // The topology is gone. Any other error may pass, as when a scheduler elects a leader.
  bool isFinal = false;
};

// Looks until every worker meets the condition. A failed worker or the end of patience is an error
// that says what each one lacks.
Result<> awaitWorkers(const Wait& wait, const WorkerCondition& holds,
                      const std::function<Sighting()>& look);

}  // namespace millrace
