#pragma once

#include "tools/bench/workloads.h"

// Each workload as a plain loop over its library, with no engine, acks or properties.
namespace millrace::bench {

void bareSplit(const std::string& body, Yield& yield);
void bareRegex(const std::string& body, Yield& yield);
void bareXml(const std::string& body, Yield& yield);
void bareJson(const std::string& body, Yield& yield);

// The selecting alone. Each gives how many things it found.
size_t countLines(const std::string& body);
size_t countMatches(const std::string& body);
// With libxml2's SAX parser, which builds and writes nothing.
size_t countElements(const std::string& body);
size_t rewriteJson(const std::string& body);

}  // namespace millrace::bench
