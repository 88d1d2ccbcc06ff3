#pragma once

#include "deploy/scheduler.h"

// Asks all of a topology's processes at once, and puts their answers together.
namespace millrace {

// It lists each of the record's workers, unreachable or not, and any surplus ones that still run.
Result<proto::Status> survey(Scheduler& scheduler, const Stored& stored);

// Adds what the processes of surplus workers have counted to the record, once.
void keepSurplusCounts(Scheduler& scheduler, Stored& stored);

}  // namespace millrace
