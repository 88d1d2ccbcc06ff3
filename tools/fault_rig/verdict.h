#pragma once

#include "tests/cluster_rig/line_ledger.h"

namespace millrace::test {

using NamedOutcomes = std::vector<std::pair<std::string_view, LineLedger::Outcome>>;

// Prints them as a table with its sums, and says whether all are clean.
bool printVerdict(const NamedOutcomes& outcomes);

}  // namespace millrace::test
