#pragma once

#include <map>
#include <string>
#include <vector>

#include "tools/bench/contenders.h"

// Shows a comparison, as Markdown tables and as a chart.
namespace millrace::bench {

// Every engine's figures on one feed.
struct Row {
  std::string name;
  Figures ours;
  // By name. One that failed is left out.
  std::map<std::string, Figures> theirs;
};

// Millrace's messages a CPU-second, its lead over each peer, and everyone's peak memory.
void printLeadHeading(const std::vector<Peer>& peers);
void printLeads(const Row& row, const std::vector<Peer>& peers);
// All the figures of thorough heats.
void printDetails(const std::vector<Row>& rows, const std::vector<Peer>& peers);
// An SVG of messages a CPU-second, with a panel for each row.
std::string chartOf(const std::vector<Row>& rows, const std::vector<Peer>& peers);

}  // namespace millrace::bench
