#pragma once

#include "tools/bench/workloads.h"

// Each workload as a plain loop over its library, with no engine, acks or properties.
namespace millrace::bench {

void bareSplit(const std::string& body, Yield& yield);
void bareRegex(const std::string& body, Yield& yield);
void bareXml(const std::string& body, Yield& yield);
void bareJson(const std::string& body, Yield& yield);

}  // namespace millrace::bench
