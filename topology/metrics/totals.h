#pragma once

#include "proto/control.pb.h"

// Sums of what tasks report.
namespace millrace {

// Adds the counters, and takes the worse of each present state.
void addTask(proto::TaskReport& total, const proto::TaskReport& task);
// Adds each task to the entry for the same task, and each failure to the one with its cause.
void addReport(proto::Report& total, const proto::Report& report);
// Makes a report that of a loop that has gone: what was pending there has gone back to its source.
void retire(proto::Report& report);
void forgetRates(proto::Report& report);
void forgetBodies(proto::Report& report);

proto::TaskReport spoutTotal(const proto::Report& report);

}  // namespace millrace
